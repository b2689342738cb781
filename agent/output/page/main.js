// The state of the page, where its figures come from, and what the reader can do.

const REFRESH_MS = 1000;
const HISTORY_REFRESH_MS = 10_000;
const PATIENCE_MS = 4000;

/** The figures inside a page written by --html. @type {Saved | null} */
const saved = JSON.parse(byId("saved").textContent ?? "");

const state = {
  /** @type {Overview | undefined} */ overview: undefined,
  /** @type {View | undefined} */ view: undefined,
  /** @type {PastSpell[]} */ recorded: [],
  historyRemark: "",
  /** @type {string | undefined} */ server: undefined,
  /** @type {string | undefined} */ key: undefined,
  /** @type {PlotRange | undefined} */ range: undefined,
  withLoad: false,
  tab: "Keys",
  paused: false,
  latestRefresh: 0,
};

/** @param {string} path @returns {Promise<any>} */
async function ask(path) {
  // A relative address, so that the page works under a proxy's prefix.
  const response = await fetch(`api/v1/${path}`, {
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Error("The agent is not answering; check that hotkeyd is running.");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/** The reader's choice, else the most troubled; on a tie, the one on show. @param {Overview} overview */
function serverToShow({ servers }) {
  /** @param {Overview["servers"][number]} entry */
  const claim = (entry) =>
    entry.server === state.server
      ? Infinity
      : 2 * entry.trouble + (entry.server === state.view?.server ? 1 : 0);
  return [...servers].sort((a, b) => claim(b) - claim(a)).at(0)?.server;
}

/** @param {string | undefined} server @returns {Promise<View | undefined>} */
async function viewOf(server) {
  if (server === undefined) return undefined;
  if (saved) return saved.views.find((view) => view.server === server);
  return ask(`server?name=${encodeURIComponent(server)}`);
}

function render() {
  const { overview, view } = state;
  if (!overview) return;
  const { taken } = view ?? overview;
  const when = saved
    ? `Saved ${dateAndClock(taken)}`
    : `${state.paused ? "Paused at" : "Live,"} ${clock(taken)}`;
  byId("clock").textContent = `${when} ${zone(taken)}`;
  byId("pause").setAttribute("aria-pressed", `${state.paused}`);
  show(
    "servers",
    ...overview.servers.map((entry) =>
      element("option", { value: entry.server }, serverLabel(entry)),
    ),
  );
  showVerdict(overview, view);
  showHistory(view, state.recorded, state.historyRemark);
  if (!view) {
    for (const id of ["tiles", "rates", "cpu", "rankings", "detail"]) byId(id).hidden = true;
    return;
  }
  /** @type {HTMLSelectElement} */ (byId("servers")).value = view.server;
  const selected = state.key ?? view.findings.at(0)?.keys.at(0) ?? view.keys.at(0)?.key;
  showTiles(view);
  showRates(view, state, selected);
  showCpu(view, state.range);
  showRankings(view, state.tab, selected);
  showDetail(view, selected);
}

/** Frozen figures must not pass for current ones. @param {Error | undefined} error */
function showOutage(error) {
  const age = state.overview ? ` The figures below are from ${clock(state.overview.taken)}.` : "";
  show("outage", !!error && element("span", {}, error.message + age));
  document.querySelector("main")?.classList.toggle("stale", !!error);
  if (!error) return;
  document.title = "No answer · hotkeyd";
  byId("clock").textContent = "Trying again";
}

async function refresh() {
  const turn = ++state.latestRefresh;
  try {
    /** @type {Overview} */
    const overview = saved?.overview ?? (await ask("servers"));
    const view = await viewOf(serverToShow(overview));
    if (turn !== state.latestRefresh) return; // the reader has since paused, or chosen another
    if (view?.server !== state.view?.server) state.key = undefined;
    Object.assign(state, { overview, view });
    showOutage(undefined);
    render();
  } catch (error) {
    if (turn === state.latestRefresh) showOutage(/** @type {Error} */ (error));
  }
}

async function refreshHistory() {
  try {
    state.recorded = (await ask("history")).spells;
    state.historyRemark = "";
  } catch (error) {
    state.historyRemark = `Older spells may be missing. ${/** @type {Error} */ (error).message}`;
  }
}

/** Waits for each answer, so a slow agent never has a queue. @param {() => Promise<void>} task @param {number} rest */
async function repeat(task, rest) {
  if (!state.paused) await task();
  setTimeout(() => repeat(task, rest), rest);
}

/** @type {Record<string, (value: string) => void>} */
const ACTIONS = {
  key(key) {
    Object.assign(state, { key, server: state.view?.server });
    byId("detail").firstElementChild?.scrollIntoView({ block: "nearest" });
  },
  server(server) {
    state.server = server;
    refresh();
  },
  pause() {
    state.paused = !state.paused;
    state.latestRefresh += 1;
  },
  tab: (tab) => (state.tab = tab),
  range: (range) => (state.range = range === "fine" ? "fine" : "coarse"),
  load: () => (state.withLoad = !state.withLoad),
};

document.addEventListener("click", ({ target }) => {
  const control = target instanceof Element && target.closest("[data-action]");
  if (!(control instanceof HTMLElement)) return;
  ACTIONS[control.dataset.action ?? ""](control.dataset.value ?? "");
  if (byId("outage").hidden || state.paused) render();
});
byId("servers").addEventListener("change", ({ target }) => {
  ACTIONS.server(/** @type {HTMLSelectElement} */ (target).value);
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", render);

if (saved) {
  byId("pause").hidden = true;
  refresh();
} else {
  repeat(refresh, REFRESH_MS);
  repeat(refreshHistory, HISTORY_REFRESH_MS);
}
