// The rates of the top keys. Chart.js paints names on a canvas, so they cannot become markup.

const PLOTTED_KEYS = 6; // the style sheet has one more colour, for the selected key

/** @type {import("chart.js").Chart<"line", {x: number, y: number}[]> | undefined} */
let chart;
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

/** @param {number} from @param {number} to @returns {import("chart.js").ChartOptions<"line">} */
function plotOptions(from, to) {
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
        grid,
        ticks: { color, maxTicksLimit: 6, callback: (rate) => amount(+rate) },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        itemSort: (a, b) => b.parsed.y - a.parsed.y,
        callbacks: {
          title: ([point]) => clock(point.parsed.x),
          label: (point) => `${amount(point.parsed.y)}/s  ${point.dataset.label?.slice(0, 48)}`,
        },
      },
    },
  };
}

/**
 * @param {View} view
 * @param {{range?: string, withLoad: boolean}} choices
 * @param {string | undefined} selected
 */
function showPlot(view, { range: chosenRange, withLoad }, selected) {
  const steps = view.step_seconds;
  const fineIsAll =
    view.load.coarse.length * steps.coarse <= view.load.fine.length * steps.fine + steps.coarse;
  const range = (chosenRange ? chosenRange === "fine" : fineIsAll) ? "fine" : "coarse";
  const end = Date.parse(view.taken);
  const step = steps[range] * 1000;
  /** @param {string} label @param {number[]} rates @param {string} colour @param {number} borderWidth */
  const line = (label, rates, colour, borderWidth) => ({
    label,
    data: rates.map((y, index) => ({ x: end - (rates.length - 1 - index) * step, y })),
    borderColor: themeColour(colour),
    backgroundColor: themeColour(colour),
    borderWidth,
    pointRadius: rates.length === 1 ? 3 : 0,
  });

  const trends = view.trends.filter((trend, rank) => rank < PLOTTED_KEYS || trend.key === selected);
  assignColours(trends.map((trend) => trend.key));
  /** @param {Trend} trend */
  const colourOf = (trend) => `--series-${colours.get(trend.key)}`;
  const datasets = trends.map((trend) =>
    line(trend.key, trend[range], colourOf(trend), trend.key === selected ? 3 : 1.5),
  );
  if (withLoad) datasets.push(line("All commands", view.load[range], "--quiet", 1.5));

  byId("rates").hidden = false;
  chart ??= new Chart(/** @type {HTMLCanvasElement} */ (byId("plot")), {
    type: "line",
    data: { datasets },
  });
  chart.data.datasets = datasets;
  chart.options = plotOptions(end - Math.max(view.load[range].length - 1, 1) * step, end);
  chart.update();

  show(
    "ranges",
    choice("range", "fine", "2 min", range === "fine"),
    choice("range", "coarse", "15 min", range === "coarse"),
    choice("load", "", "All commands", withLoad),
  );
  const entries = trends.map((trend) => {
    const swatch = element("span", { class: "swatch", style: `--swatch: var(${colourOf(trend)})` });
    return element("span", { class: "entry" }, swatch, keyButton(trend.key));
  });
  show("legend", ...entries, trends.length === 0 && note("No key has been seen yet."));
}
