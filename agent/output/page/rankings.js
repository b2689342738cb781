// The tabs: keys by requests, by CPU and by bytes, patterns, clients, slots and commands.

/** @param {Key} key @param {View} view */
function bandwidth(key, view) {
  return ratio(key.bytes_in + key.bytes_out, view.seconds);
}

/** @param {Key} key */
function missShare(key) {
  return key.lookups > 0 ? percent(key.misses / key.lookups) : "–";
}

/** @type {Column<{cpu_share?: number}>} */
const CPU_COLUMN = {
  title: "CPU",
  cell: (row) => (row.cpu_share === undefined ? "–" : percent(row.cpu_share)),
};

/** @param {Key} key */
function writeShare(key) {
  return orDash(key.count, (count) => percent(key.writes / count));
}

/** @param {Key[]} keys @param {View} view @param {string | undefined} selected */
function keyTable(keys, view, selected) {
  /** @type {Column<Key>[]} */
  const columns = [
    { title: "Key", cell: (key) => keyButton(key.key) },
    { title: "State", cell: (key) => key.state !== "normal" && badge(key.state, key.state) },
    { title: "Req/s", cell: (key) => orDash(key.qps, amount) },
    { title: "Share", cell: (key) => shareBar(key.share), kind: "optional" },
    CPU_COLUMN,
    { title: "Bytes/s", cell: (key) => orDash(bandwidth(key, view), bytes) },
    { title: "Writes", cell: writeShare, kind: "optional" },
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
 * @param {ShareRow[]} rows
 * @param {View} view
 */
function shareTable(title, rows, view, withCpu = false) {
  return (
    rows.length > 0 &&
    table(rows, [
      { title, cell: (row) => nameText(row.name) },
      { title: "", cell: (row) => row.flag && badge("bad", row.flag) },
      { title: "Req/s", cell: (row) => orDash(ratio(row.count, view.seconds), perSecond) },
      { title: "Share", cell: (row) => shareBar(row.share) },
      ...(withCpu ? [CPU_COLUMN] : []),
    ])
  );
}

/** @param {string} title @param {Counts} counts @param {number} total @param {View} view */
function countTable(title, counts, total, view) {
  const rows = ranked(counts).map(([name, count]) => ({ name, count, share: ratio(count, total) }));
  return shareTable(title, rows, view);
}

/** Also has the rows that only the CPU sampler saw. @param {string} title @param {Counts} counts @param {Counts} cpu @param {View} view */
function loadTable(title, counts, cpu, view) {
  const names = new Set([...ranked(counts), ...ranked(cpu)].map(([name]) => name));
  const rows = [...names].map((name) => {
    const count = counts[name] ?? 0;
    return { name, count, share: ratio(count, view.commands), cpu_share: cpu[name] };
  });
  return shareTable(title, rows, view, true);
}

/** @param {(key: Key, view: View) => number} weigh @returns {(typeof TABS)[string]} */
function keysBy(weigh) {
  return (view, selected) =>
    keyTable(
      [...view.keys].sort((a, b) => weigh(b, view) - weigh(a, view)),
      view,
      selected,
    );
}

/** @param {View} view @param {string} kind @param {string} name */
function findingFlag(view, kind, name) {
  return view.findings.some((finding) => finding.kind === kind && finding.name === name) && "hot";
}

/** @type {Record<string, (view: View, selected: string | undefined) => HTMLElement | false>} */
const TABS = {
  Keys: (view, selected) => keyTable(view.keys, view, selected),
  CPU: keysBy((key) => key.cpu_share ?? 0),
  Bytes: keysBy(bandwidth),
  Patterns: (view) =>
    shareTable(
      "Pattern",
      view.patterns.map((row) => ({
        ...row,
        name: row.pattern,
        flag: findingFlag(view, "family", row.pattern),
      })),
      view,
      true,
    ),
  Clients: (view) => loadTable("Client", view.clients, view.client_cpu, view),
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
  Commands: (view) => loadTable("Command", view.command_mix, view.command_cpu, view),
};

/** @param {View} view @param {string} tab @param {string | undefined} selected */
function showRankings(view, tab, selected) {
  const tabs = Object.keys(TABS).map((name) => choice("tab", name, name, name === tab));
  const title = element("h2", {}, `Busiest over ${duration(view.seconds)}`);
  show(
    "rankings",
    element("div", { class: "heading" }, title, element("nav", {}, ...tabs)),
    TABS[tab](view, selected) ||
      note(view.coverage.warnings.join(" ") || "None was seen in this time."),
  );
}
