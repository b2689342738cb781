// The tabs: keys by requests and by bytes, patterns, clients, slots and commands.

/** @param {Key} key @param {View} view */
function bandwidth(key, view) {
  return ratio(key.bytes_in + key.bytes_out, view.seconds);
}

/** @param {Key} key */
function missShare(key) {
  return key.lookups > 0 ? percent(key.misses / key.lookups) : "–";
}

/** @param {Key[]} keys @param {View} view @param {string | undefined} selected */
function keyTable(keys, view, selected) {
  /** @type {Column<Key>[]} */
  const columns = [
    { title: "Key", cell: (key) => keyButton(key.key) },
    { title: "State", cell: (key) => key.state !== "normal" && badge(key.state, key.state) },
    { title: "Req/s", cell: (key) => amount(key.qps) },
    { title: "Share", cell: (key) => shareBar(key.share), kind: "optional" },
    { title: "Bytes/s", cell: (key) => bytes(bandwidth(key, view)) },
    { title: "Writes", cell: (key) => percent(ratio(key.writes, key.count)), kind: "optional" },
    { title: "Misses", cell: missShare, kind: "optional" },
  ];
  const attributesOf = (/** @type {Key} */ key) => ({
    "data-action": "key",
    "data-value": key.key,
    class: key.key === selected ? "chosen" : "",
  });
  return keys.length > 0 && table(keys, columns, attributesOf);
}

/**
 * @param {string} title
 * @param {{name: string, count: number, share: number, flag?: string | false}[]} rows
 * @param {View} view
 */
function shareTable(title, rows, view) {
  return (
    rows.length > 0 &&
    table(rows, [
      { title, cell: (row) => nameText(row.name) },
      { title: "", cell: (row) => row.flag && badge("bad", row.flag) },
      { title: "Req/s", cell: (row) => `${amount(ratio(row.count, view.seconds))}/s` },
      { title: "Share", cell: (row) => shareBar(row.share) },
    ])
  );
}

/** @param {string} title @param {Counts} counts @param {number} total @param {View} view */
function countTable(title, counts, total, view) {
  const rows = ranked(counts).map(([name, count]) => ({ name, count, share: ratio(count, total) }));
  return shareTable(title, rows, view);
}

/** @param {View} view @param {string} kind @param {string} name */
function findingFlag(view, kind, name) {
  return view.findings.some((finding) => finding.kind === kind && finding.name === name) && "hot";
}

/** @type {Record<string, (view: View, selected: string | undefined) => HTMLElement | false>} */
const TABS = {
  Keys: (view, selected) => keyTable(view.keys, view, selected),
  Bytes: (view, selected) =>
    keyTable(
      [...view.keys].sort((a, b) => bandwidth(b, view) - bandwidth(a, view)),
      view,
      selected,
    ),
  Patterns: (view) =>
    shareTable(
      "Pattern",
      view.patterns.map((row) => ({
        ...row,
        name: row.pattern,
        flag: findingFlag(view, "family", row.pattern),
      })),
      view,
    ),
  Clients: (view) => countTable("Client", view.clients, view.commands, view),
  Slots: (view) =>
    shareTable(
      "Slot",
      view.slots.map((row) => ({
        ...row,
        name: `${row.slot}`,
        flag: findingFlag(view, "slot", `${row.slot}`),
      })),
      view,
    ),
  Commands: (view) => countTable("Command", view.command_mix, view.commands, view),
};

/** @param {View} view @param {string} tab @param {string | undefined} selected */
function showRankings(view, tab, selected) {
  const tabs = Object.keys(TABS).map((name) => choice("tab", name, name, name === tab));
  const title = element("h2", {}, `Busiest over ${duration(view.seconds)}`);
  show(
    "rankings",
    element("div", { class: "heading" }, title, element("nav", {}, ...tabs)),
    TABS[tab](view, selected) || note(view.warnings.join(" ") || "None was seen in this time."),
  );
}
