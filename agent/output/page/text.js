// Figures as text.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
function amount(value) {
  return (value < 10 ? SHORT : WHOLE).format(value);
}

/** @param {number} rate */
function perSecond(rate) {
  return `${amount(rate)}/s`;
}

/** @param {number} count */
function bytes(count) {
  const units = ["B", "kB", "MB", "GB", "TB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), units.length - 1);
  return `${SHORT.format(count / 1000 ** power)} ${units[power]}`;
}

/** @param {number} part @param {number} whole */
function ratio(part, whole) {
  return whole > 0 ? part / whole : 0;
}

/** @param {number} share */
function percent(share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;
}

/**
 * A dash for a figure that was not measured, such as the rate of what only the CPU sampler saw.
 * @param {number | null | undefined} value
 * @param {(value: number) => string} text
 */
function orDash(value, text) {
  return value ? text(value) : "–";
}

/** @param {number} seconds */
function shortTime(seconds) {
  return seconds < 1 ? `${amount(seconds * 1000)} ms` : `${amount(seconds)} s`;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 120) return `${Math.max(Math.round(seconds), 0)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return `${SHORT.format(seconds / 3600)} h`;
}

/** @param {string} from @param {string} to */
function timeBetween(from, to) {
  return duration((Date.parse(to) - Date.parse(from)) / 1000);
}

/** @param {string | number} time */
function clock(time) {
  return new Date(time).toLocaleTimeString("en-GB");
}

/** @param {string} time */
function dateAndClock(time) {
  return new Date(time).toLocaleString("sv"); // the Swedish order is that of ISO 8601
}

/** @param {string} time */
function zone(time) {
  return new Date(time).toLocaleTimeString("en-GB", { timeZoneName: "short" }).split(" ").pop();
}

/** Largest first: JavaScript reorders names that look like numbers. @param {Counts} counts */
function ranked(counts) {
  return Object.entries(counts).sort((a, b) => b[1] - a[1]);
}
