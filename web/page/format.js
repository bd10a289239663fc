/** @type {[size: number, prefix: string][]} */
const PREFIXES = [
  [1e9, "G"],
  [1e6, "M"],
  [1e3, "k"],
];

/**
 * Writes a quantity with an SI prefix, such as "433.92 MHz".
 * @param {number} value
 * @param {string} unit
 */
export function si(value, unit) {
  const [size, prefix] = PREFIXES.find(([least]) => Math.abs(value) >= least) ?? [1, ""];
  return `${Number((value / size).toPrecision(7))} ${prefix}${unit}`;
}

/**
 * Writes a duration as m:ss or h:mm:ss.
 * @param {number} seconds
 */
export function clock(seconds) {
  const [h, m, s] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (/** @type {number} */ n) => String(n).padStart(2, "0");
  return h > 0 ? `${h}:${two(m)}:${two(s)}` : `${m}:${two(s)}`;
}

/**
 * Writes a power against full scale.
 * @param {number} power
 */
export function level(power) {
  return power > 0 ? `${decibels(10 * Math.log10(power))}FS` : "silent";
}

/**
 * Writes a ratio in whole decibels.
 * @param {number} dB
 */
export function decibels(dB) {
  return `${Math.round(dB)} dB`.replace("-", "−");
}

/**
 * Writes a count in a few characters, such as "12K".
 * @param {number} n
 */
export function count(n) {
  return n.toLocaleString("en", { notation: "compact" });
}

/**
 * Writes a share as a percentage that is never rounded to nothing.
 * @param {number} share
 */
export function percent(share) {
  return share < 0.001 ? "<0.1%" : `${(100 * share).toFixed(1)}%`;
}
