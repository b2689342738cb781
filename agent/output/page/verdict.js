// The top of the page: what is wrong, and whether the view can be trusted.

const FINDINGS_SHOWN = 3;

/** @type {Record<Status, string>} */
const TONES = {
  exited: "warn",
  stalled: "bad",
  strained: "bad",
  hot: "bad",
  blind: "warn",
  idle: "warn",
  calm: "good",
};

/** @type {Record<string, string>} */
const ENDINGS = { cooled: "cooled", usual: "became the usual level", unwatched: "went unwatched" };

/** @param {Spell} spell @param {View} view */
function spellTime({ onset, since_before, end, state }, view) {
  const from = `${since_before ? "before " : ""}${clock(onset)}`;
  const length = timeBetween(onset, end ?? view.taken);
  return end
    ? `from ${from} to ${clock(end)} (${length}), when it ${ENDINGS[state]}`
    : `since ${from} (${length})`;
}

/** @param {Spell} spell @param {View} view */
function spellSummary(spell, view) {
  const [client] = ranked(spell.clients);
  return [
    spell.figures && `${spell.figures}${spell.stall_seconds > 0 ? "" : " while hot"}`,
    `hot by ${spell.reasons.join(" and ")} ${spellTime(spell, view)}`,
    client && spell.count > 0 && `${percent(ratio(client[1], spell.count))} from ${client[0]}`,
    spell.kind !== "key" && spell.keys.length > 0 && `keys: ${spell.keys.slice(0, 3).join(", ")}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** @param {{kind: string, name: string}} subject */
function subjectText({ kind, name }) {
  return [nameText(name), kind !== "key" && element("span", { class: "quiet" }, ` (${kind})`)];
}

/** The findings; without any, what has just ended or is rising. @param {View} view @returns {Child[][]} */
function verdictLines(view) {
  const ended = view.spells.filter((spell) => spell.end && !spell.family);
  const spells = view.findings.length > 0 ? view.findings : ended;
  const lines = spells
    .slice(0, FINDINGS_SHOWN)
    .map((spell) => [
      ...(spell.kind === "key" ? [keyButton(spell.name)] : subjectText(spell)),
      element("span", { class: "figures quiet" }, spellSummary(spell, view)),
      element("span", { class: "advice" }, spell.advice),
    ]);
  const rising = view.keys.find((key) => key.state === "rising");
  return rising && view.findings.length === 0
    ? [[keyButton(rising.key), " is rising."], ...lines]
    : lines;
}

/** @param {View} view */
function trust(view) {
  const { warnings } = view.coverage;
  if (warnings.length > 0) {
    const title = element(
      "b",
      {},
      view.commands > 0 ? "This view is incomplete. " : "Nothing to go on. ",
    );
    return element("p", { class: "trust warn" }, title, warnings.join(" "));
  }
  const sampled = view.coverage.sample_ratio;
  const basis =
    sampled < 1
      ? `Estimated from ${percent(sampled)} of the commands`
      : "Every command was counted";
  const title = element("b", {}, "This view can be trusted. ");
  return element("p", { class: "trust good" }, title, `${basis}, over ${duration(view.seconds)}.`);
}

/** A stall, an exit or CPU that is not attributed leaves the counts whole. @param {View} view */
function notices(view) {
  const others = view.warnings.filter((warning) => !view.coverage.warnings.includes(warning));
  const title = element("b", {}, "Note. ");
  return others.length > 0 && element("p", { class: "notice warn" }, title, others.join(" "));
}

/** @param {Overview["servers"][number]} server */
function serverLabel(server) {
  return isTroubled(server) ? `${server.server}: ${server.status}` : server.server;
}

/** @param {Overview["servers"][number]} server */
function isTroubled({ status }) {
  return status !== "calm" && status !== "idle";
}

/** One server's calm must not hide another's trouble. @param {Overview} overview @param {View} view */
function elsewhere(overview, view) {
  const troubled = overview.servers
    .filter((other) => other.server !== view.server && isTroubled(other))
    .sort((a, b) => b.trouble - a.trouble);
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
    ? {
        tone: TONES[view.status],
        headline: `${view.headline} on ${view.server}`,
        lines: verdictLines(view),
      }
    : { tone: "warn", headline: "No server is being watched", lines: [overview.warnings] };
  document.title = `${headline} · hotkeyd`;
  const paragraphs = lines.map((line) => element("p", {}, ...line));
  const context = view ? [notices(view), trust(view), elsewhere(overview, view)] : [];
  show(
    "verdict",
    element(
      "section",
      { class: `card ${tone}`, "data-status": view?.status ?? "" },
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
