// The top of the page: what is wrong, and whether the view can be trusted.

/** Worst first. @param {View} view */
function hotKeys(view) {
  return view.keys
    .filter((key) => key.state === "hot")
    .sort((a, b) => (b.score ?? 0) - (a.score ?? 0));
}

/** A --duration run still flags a key that has cooled. @param {Key} key @param {View} view */
function hotPeriod(key, view) {
  const onset = key.onset ?? view.taken;
  const end = key.state === "hot" && view.spells.find((spell) => spell.key === key.key)?.end;
  const period = end ? `from ${clock(onset)} to ${clock(end)}` : `since ${clock(onset)}`;
  return `${period} (${timeBetween(onset, end || view.taken)})`;
}

/** @param {Key} key @param {View} view */
function hotSummary(key, view) {
  const [client] = ranked(key.clients);
  return [
    `${amount(key.verdict_qps ?? key.qps)} requests/s while hot`,
    `${bytes(key.verdict_bytes_per_second ?? 0)}/s`,
    `hot by ${key.reasons.join(" and ")} ${hotPeriod(key, view)}`,
    client && `${percent(ratio(client[1], key.count))} from ${client[0]}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {View} view @returns {{tone: string, headline: string, lines: Child[][]}} */
function judge(view) {
  const hot = hotKeys(view);
  const slot = view.slots.find((row) => row.hot);
  const pattern = view.patterns.find((row) => row.dominant);
  const rising = view.keys.find((key) => key.state === "rising");
  /** @type {(tone: string, headline: string, ...lines: Child[][]) => ReturnType<typeof judge>} */
  const say = (tone, headline, ...lines) => ({ tone, headline, lines });

  if (!view.up) return say("warn", `Server ${view.server} has exited`);
  if (hot.length > 0) {
    const lines = hot
      .slice(0, 3)
      .map((key) => [
        keyButton(key.key),
        element("span", { class: "figures quiet" }, hotSummary(key, view)),
        element("span", { class: "advice" }, key.advice),
      ]);
    return say("bad", `${counted(hot.length, "hot key")} on ${view.server}`, ...lines);
  }
  if (slot) {
    return say("bad", `Slot ${slot.slot} is hot on ${view.server}`, [
      `It takes ${percent(slot.share)} of the accesses, though no single key is hot.`,
    ]);
  }
  if (view.spells.length > 0) {
    const lines = view.spells
      .slice(0, 3)
      .map(({ key, onset, end, peak_qps }) => [
        keyButton(key),
        ` was hot from ${clock(onset)} to ${clock(end ?? view.taken)}, at up to ${amount(peak_qps)} requests/s.`,
      ]);
    return say(
      "warn",
      `${counted(view.spells.length, "hot spell")} just ended on ${view.server}`,
      ...lines,
    );
  }
  if (rising) return say("warn", `A key is rising on ${view.server}`, [keyButton(rising.key)]);
  if (view.warnings.length > 0)
    return say("warn", `Cannot tell whether ${view.server} has hot keys`);
  if (pattern) {
    return say("warn", `No hot key on ${view.server}, but one pattern dominates`, [
      nameText(pattern.pattern),
      ` takes ${percent(pattern.share)} of the accesses.`,
    ]);
  }
  return say("good", `No hot keys on ${view.server}`);
}

/** @param {View} view */
function trust(view) {
  if (view.warnings.length > 0) {
    const title = element(
      "b",
      {},
      view.commands > 0 ? "This view is incomplete. " : "Nothing to go on. ",
    );
    return element("p", { class: "trust warn" }, title, view.warnings.join(" "));
  }
  const sampled = view.coverage.sample_ratio;
  const basis =
    sampled < 1
      ? `Estimated from ${percent(sampled)} of the commands`
      : "Every command was counted";
  const title = element("b", {}, "This view can be trusted. ");
  return element("p", { class: "trust good" }, title, `${basis}, over ${duration(view.seconds)}.`);
}

/** @param {Overview["servers"][number]} server */
function serverLabel(server) {
  if (!server.up) return `${server.server}: exited`;
  if (server.hot_keys > 0) return `${server.server}: ${counted(server.hot_keys, "hot key")}`;
  return server.unseen ? `${server.server}: not fully seen` : server.server;
}

/** One server's calm must not hide another's trouble. @param {Overview} overview @param {View} view */
function elsewhere(overview, view) {
  const troubled = overview.servers
    .filter((other) => other.server !== view.server && (other.hot_keys > 0 || other.unseen))
    .sort((a, b) => b.hot_keys - a.hot_keys);
  const buttons = troubled
    .slice(0, 8)
    .map((other) => choice("server", other.server, serverLabel(other), false));
  const rest = troubled.length - buttons.length;
  return (
    troubled.length > 0 &&
    element("nav", {}, badge("bad", "Other servers"), ...buttons, rest > 0 && `and ${rest} more`)
  );
}

/** @param {Overview} overview @param {View | undefined} view */
function showVerdict(overview, view) {
  const { tone, headline, lines } = view
    ? judge(view)
    : { tone: "warn", headline: "No server is being watched", lines: [overview.warnings] };
  document.title = `${headline} · hotkeyd`;
  const paragraphs = lines.map((line) => element("p", {}, ...line));
  const context = view ? [trust(view), elsewhere(overview, view)] : [];
  show(
    "verdict",
    element(
      "section",
      { class: `card ${tone}` },
      element("h1", {}, headline),
      ...paragraphs,
      ...context,
    ),
  );
}

/** @param {View} view */
function showTiles(view) {
  const tiles = [
    ["Commands", `${amount(ratio(view.commands, view.seconds))}/s`],
    ["Bytes in", `${bytes(ratio(view.bytes_in, view.seconds))}/s`],
    ["Bytes out", `${bytes(ratio(view.bytes_out, view.seconds))}/s`],
    ["Server CPU", percent(view.cpu_share)],
  ].map(([title, value]) =>
    element(
      "div",
      { class: "card" },
      element("span", { class: "quiet" }, title),
      element("b", {}, value),
    ),
  );
  show("tiles", ...tiles);
}
