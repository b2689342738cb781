// Hot spells: those on record, and the latest ones, which the record may not have yet.

/** @param {Spell} spell @param {View} view @returns {PastSpell} */
function asRecorded(spell, view) {
  return {
    ...spell,
    server: view.server,
    start: spell.onset,
    seconds: (Date.parse(spell.end ?? view.taken) - Date.parse(spell.onset)) / 1000,
    clients: ranked(spell.clients).map(([address]) => ({ address })),
  };
}

/** @param {PastSpell} spell */
function lasted({ state, seconds }) {
  if (state === "hot") return badge("hot", `${duration(seconds)}, still hot`);
  if (state === "usual") return `${duration(seconds)}, then the usual level`;
  return state === "unwatched" ? `at least ${duration(seconds)}` : duration(seconds);
}

/** @param {View | undefined} view @param {PastSpell[]} recorded @param {string} remark */
function showHistory(view, recorded, remark) {
  const recent =
    view?.spells.filter((spell) => !spell.family).map((spell) => asRecorded(spell, view)) ?? [];
  /** @param {PastSpell} old @param {PastSpell} spell */
  const repeats = (old, spell) =>
    old.server === spell.server &&
    old.kind === spell.kind &&
    old.name === spell.name &&
    (old.state !== "unwatched" || spell.state === "unwatched") &&
    Date.parse(old.end ?? spell.end ?? view?.taken ?? "") >= Date.parse(spell.start);
  const spells = [
    ...recent,
    ...recorded.filter((old) => !recent.some((spell) => repeats(old, spell))),
  ];
  spells.sort((a, b) => Date.parse(b.start) - Date.parse(a.start));

  /** @type {Column<PastSpell>[]} */
  const columns = [
    { title: "Finding", cell: subjectText },
    { title: "Server", cell: (spell) => spell.server },
    { title: "Began", cell: (spell) => dateAndClock(spell.start) },
    { title: "Lasted", cell: lasted },
    { title: "Peak req/s", cell: (spell) => orDash(spell.peak_qps, amount) },
    { title: "Peak bytes/s", cell: (spell) => orDash(spell.peak_bytes_per_second, bytes) },
    { title: "Peak CPU", cell: (spell) => orDash(spell.peak_cpu_share, percent) },
    { title: "Stall", cell: (spell) => orDash(spell.stall_seconds, shortTime) },
    { title: "Hot by", cell: (spell) => spell.reasons.join(", ") },
    { title: "Top client", cell: (spell) => spell.clients.at(0)?.address },
    { title: "Advice", cell: (spell) => spell.advice, kind: "prose" },
  ];
  show(
    "history",
    element("div", { class: "heading" }, element("h2", {}, "Hot spells")),
    spells.length > 0 ? table(spells, columns) : note("None to show."),
    remark !== "" && note(remark),
  );
}
