/**
 * The points of one antenna or station.
 * @typedef {object} Trace
 * @property {number} id from 1
 * @property {number} [lane] a station's output, from 1
 * @property {number} [frequency] that of a station's channel in a scan, in Hz
 * @property {number} [sinr] a station's, in dB
 * @property {"separated" | "mixed" | "searching"} [verdict]
 * @property {string} [steering] signed bytes in base64, I then Q for each antenna
 * @property {number} peak what PEAK stands for, against full scale
 * @property {Int8Array} iq I then Q of each point
 */

/**
 * How the receivers stand against the first.
 * @typedef {object} Alignment
 * @property {"locked" | "searching" | "nothing in common"} state the worst of theirs
 * @property {{ state: string, offset: number, ppm: number, slips: number }[]} receivers offsets are in samples
 */

/**
 * The pipeline at one moment.
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} kind
 * @property {number} rate samples a second
 * @property {number} frequency Hz; 0 if unknown
 * @property {number} samples on each antenna so far, lost ones included
 * @property {number} lost how many of them were dropped or never delivered
 * @property {number} invalid I or Q values that were NaN, infinite or absurd
 * @property {number} clipped I or Q values at full scale
 * @property {number} zeros samples in runs of zeros
 * @property {boolean} replay the source is a recording or a simulation
 * @property {Alignment} [alignment] only where receivers are being aligned
 * @property {number} start index of the first sample that the traces cover
 * @property {number} points in each trace
 * @property {Trace[]} antennas
 * @property {Trace[]} stations
 */

/** The largest I or Q in a trace. */
export const PEAK = 127;

/**
 * Reads a message: the length of a JSON header, the header, and the points of each trace.
 * @param {ArrayBuffer} message
 * @returns {Frame}
 */
export function decode(message) {
  const length = new DataView(message).getUint32(0, true);
  /** @type {Frame} */
  const frame = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, length)));
  const size = 2 * frame.points;
  [...frame.antennas, ...frame.stations].forEach((trace, k) => {
    trace.iq = new Int8Array(message, 4 + length + k * size, size);
  });
  return frame;
}

/**
 * Returns a trace's mean power against full scale.
 * @param {Trace} trace
 */
export function power({ iq, peak }) {
  return (iq.reduce((sum, v) => sum + v * v, 0) / (iq.length / 2)) * (peak / PEAK) ** 2;
}
