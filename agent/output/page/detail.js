// All that is known of one key.

/** @param {Key} key @param {View} view */
function keyFacts(key, view) {
  const counted = [
    [`Over ${duration(view.seconds)}`, `${amount(key.qps)}/s`],
    ["Share", percent(key.share)],
    ["Reads", percent(ratio(key.reads, key.count))],
    ["Writes", writeShare(key)],
    ["Misses", missShare(key)],
    ["Bytes in", `${bytes(ratio(key.bytes_in, view.seconds))}/s`],
    ["Bytes out", `${bytes(ratio(key.bytes_out, view.seconds))}/s`],
    ["Largest reply", bytes(key.largest_reply_bytes)],
    ["Reply time", key.reply_seconds === null ? "–" : `${amount(key.reply_seconds * 1000)} ms`],
    ["Errors", amount(key.errors)],
    ["Redirects", amount(key.redirects)],
  ];
  const facts = [
    ["CPU", key.cpu_share === undefined ? "–" : `${percent(key.cpu_share)} of a core`],
    ["Slot", `${key.slot ?? "–"}`],
    ...(key.count > 0 ? counted : []),
  ].map(([title, value]) => element("div", {}, element("dt", {}, title), element("dd", {}, value)));
  return element("dl", {}, ...facts);
}

/** @param {Key} key @param {View} view */
function keyBreakdowns(key, view) {
  const { commands, clients, client_names, databases } = key;
  const parts = {
    Commands: commands,
    Clients: clients,
    "Client names": client_names,
    Databases: databases,
  };
  return Object.entries(parts).flatMap(([title, counts]) => {
    const rows = countTable(title, counts, key.count, view);
    return rows ? [element("h3", {}, title), rows] : [];
  });
}

/** @param {View} view @param {string | undefined} selected */
function showDetail(view, selected) {
  if (selected === undefined) return show("detail");
  const title = element("h2", {}, nameText(selected));
  const key = view.keys.find((row) => row.key === selected);
  if (!key) return show("detail", title, note("This key is not among the busiest now."));
  const spell = view.spells.find(({ kind, name }) => kind === "key" && name === selected);
  const since = key.state === "hot" && spell && ` ${spellTime(spell, view)}`;
  show(
    "detail",
    title,
    key.state !== "normal" && element("p", {}, badge(key.state, key.state), since),
    !!key.advice && element("p", {}, key.advice),
    keyFacts(key, view),
    key.count === 0 && note("Only the CPU sampler saw this key, so its requests are not counted."),
    ...keyBreakdowns(key, view),
  );
}
