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
export function si(value, unit, digits = 7) {
  const [size, prefix] = PREFIXES.find(([least]) => Math.abs(value) >= least) ?? [1, ""];
  return `${Number((value / size).toPrecision(digits))} ${prefix}${unit}`.replace("-", "−");
}

/**
 * Gives a written quantity its plus sign.
 * @param {string} text
 */
export function signed(text) {
  return /^(−|0 )/.test(text) ? text : `+${text}`;
}

/**
 * Reads a frequency such as "433.92M" or "12,5 kHz". It returns NaN for anything else.
 * @param {string} text
 * @param {number} usual the unit of a bare number under 10,000, in Hz
 */
export function parseHertz(text, usual) {
  const [, digits, prefix, unit] = /^([-+−]?[\d.,]+(?:e\d+)?)\s*([kmg]?)(hz)?$/i.exec(text) ?? [];
  const number = Number(digits?.replace("−", "-").replace(",", "."));
  const [size] = PREFIXES.find(([, name]) => name.toLowerCase() === prefix?.toLowerCase()) ?? [unit || Math.abs(number) >= 1e4 ? 1 : usual];
  return Math.round(number * size);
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
