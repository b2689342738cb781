// The rates of the top keys, and the CPU by part. Chart.js paints names on a canvas, so they cannot
// become markup.

const PLOTTED_KEYS = 6; // the style sheet has more colours, so one is left for the selected key

/** A key keeps its colour for as long as it is plotted. @type {Map<string, number>} */
const colours = new Map();

/** @param {string} name */
function themeColour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/** @param {string[]} keys */
function assignColours(keys) {
  for (const key of colours.keys()) if (!keys.includes(key)) colours.delete(key);
  for (const key of keys.filter((name) => !colours.has(name))) {
    let free = 0;
    while ([...colours.values()].includes(free)) free += 1;
    colours.set(key, free);
  }
}

/** Round times, as many as fit. @param {import("chart.js").Scale} axis */
function placeTimeTicks(axis) {
  const least = (axis.max - axis.min) / Math.max(axis.chart.width / 110, 2);
  const step =
    [1, 2, 5, 10, 15, 30, 60, 120, 300].map((s) => s * 1000).find((s) => s >= least) ?? 300_000;
  axis.ticks = [];
  for (let value = Math.ceil(axis.min / step) * step; value <= axis.max; value += step) {
    axis.ticks.push({ value });
  }
}

/**
 * @param {number} from
 * @param {number} to
 * @param {PlotStyle} style
 * @returns {import("chart.js").ChartOptions<"line">}
 */
function plotOptions(from, to, { text, stacked }) {
  const color = themeColour("--quiet");
  const grid = { color: themeColour("--line"), drawBorder: false };
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: "nearest", axis: "x", intersect: false },
    scales: {
      x: {
        type: "linear",
        min: from,
        max: to,
        grid,
        afterBuildTicks: placeTimeTicks,
        ticks: { color, maxRotation: 0, callback: (time) => clock(time) },
      },
      y: {
        beginAtZero: true,
        stacked,
        suggestedMax: stacked ? 0.1 : undefined,
        grid,
        ticks: { color, maxTicksLimit: 6, callback: (value) => text(+value) },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        itemSort: (a, b) => b.parsed.y - a.parsed.y,
        callbacks: {
          title: ([point]) => clock(point.parsed.x),
          label: (point) => `${text(point.parsed.y)}  ${point.dataset.label?.slice(0, 48)}`,
        },
      },
    },
  };
}

/** @param {View} view @param {PlotRange | undefined} chosen @returns {PlotRange} */
function rangeOf({ load, step_seconds: steps }, chosen) {
  const fineIsAll =
    load.coarse.length * steps.coarse <= load.fine.length * steps.fine + steps.coarse;
  return chosen ?? (fineIsAll ? "fine" : "coarse");
}

/** @param {string} id @param {View} view @param {PlotRange} range @param {Series[]} series @param {PlotStyle} style */
function draw(id, view, range, series, style) {
  const end = Date.parse(view.taken);
  const step = view.step_seconds[range] * 1000;
  const datasets = series.map(({ label, trend, colour, width = 1.5 }, place) => ({
    label,
    data: trend[range].map((y, index, all) => ({ x: end - (all.length - 1 - index) * step, y })),
    borderColor: themeColour(colour),
    backgroundColor: themeColour(colour),
    borderWidth: width,
    pointRadius: trend[range].length === 1 ? 3 : 0,
    fill: style.stacked && (place === 0 ? "origin" : "-1"),
  }));
  const canvas = /** @type {HTMLCanvasElement} */ (byId(id));
  const chart = Chart.getChart(canvas) ?? new Chart(canvas, { type: "line", data: { datasets } });
  chart.data.datasets = datasets;
  chart.options = plotOptions(end - Math.max(view.load[range].length - 1, 1) * step, end, style);
  chart.update();
}

/** @param {Series} series @param {Child} text */
function legendEntry({ colour }, text) {
  const swatch = element("span", { class: "swatch", style: `--swatch: var(${colour})` });
  return element("span", { class: "entry" }, swatch, text);
}

/**
 * @param {View} view
 * @param {{range?: PlotRange, withLoad: boolean}} choices
 * @param {string | undefined} selected
 */
function showRates(view, { range: chosenRange, withLoad }, selected) {
  const range = rangeOf(view, chosenRange);
  const trends = view.trends.filter((trend, rank) => rank < PLOTTED_KEYS || trend.key === selected);
  assignColours(trends.map((trend) => trend.key));
  const keys = trends.map((trend) => ({
    label: trend.key,
    trend,
    colour: `--series-${colours.get(trend.key)}`,
    width: trend.key === selected ? 3 : undefined,
  }));
  const load = { label: "All commands", trend: view.load, colour: "--quiet" };

  byId("rates").hidden = false;
  draw("plot", view, range, withLoad ? [...keys, load] : keys, { text: perSecond, stacked: false });
  show(
    "ranges",
    choice("range", "fine", "2 min", range === "fine"),
    choice("range", "coarse", "15 min", range === "coarse"),
    choice("load", "", "All commands", withLoad),
  );
  const entries = keys.map((series) => legendEntry(series, keyButton(series.label)));
  show("legend", ...entries, keys.length === 0 && note("No key has been seen yet."));
}

/** @param {View} view @param {PlotRange | undefined} chosenRange */
function showCpu(view, chosenRange) {
  const range = rangeOf(view, chosenRange);
  const parts = Object.entries(view.cpu_trends)
    .map(([label, trend], place) => ({ label, trend, colour: `--series-${place}`, width: 0 }))
    .filter(({ trend }) => trend[range].some((share) => share > 0));

  byId("cpu").hidden = false;
  draw("cpu-plot", view, range, parts, { text: percent, stacked: true });
  const entries = parts.map((series) =>
    legendEntry(series, `${series.label} ${percent(view.cpu_parts[series.label])}`),
  );
  show("cpu-legend", ...entries, parts.length === 0 && note("The main thread has been idle."));
}
