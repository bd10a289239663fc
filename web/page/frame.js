/**
 * The raw points of one antenna or station.
 * @typedef {object} Trace
 * @property {number} id from 1
 * @property {number} peak what PEAK stands for, against full scale
 * @property {Int8Array} iq I then Q of each point
 */

/**
 * What is known of a station. Frequencies are in Hz.
 * @typedef {object} Findings
 * @property {number} lane its output, from 1
 * @property {number} [frequency] that of its channel in a scan
 * @property {number} sinr dB
 * @property {"separated" | "mixed" | "searching"} verdict
 * @property {string} steering signed bytes in base64, I then Q for each antenna
 * @property {string} modulation
 * @property {number} offset from the frame's frequency
 * @property {number} bandwidth
 * @property {number} [baud]
 * @property {number} [evm] an rms ratio
 * @property {boolean} locked
 * @property {"constellation" | "eye" | "wave"} [shape] what values holds
 * @property {Int8Array} values
 * @property {number} span of the spectrum
 * @property {Uint8Array} spectrum half decibels under its top
 *
 * @typedef {Trace & Findings} Station
 */

/**
 * How the receivers stand against the first.
 * @typedef {object} Alignment
 * @property {"locked" | "searching" | "nothing in common"} state the worst of theirs
 * @property {{ state: string, offset: number, ppm: number, slips: number }[]} receivers offsets are in samples
 */

/**
 * What can be changed. One that does not apply is absent.
 * @typedef {object} Settings
 * @property {number} frequency Hz at the input's centre; 0 if unknown
 * @property {number[]} [gains] dB
 * @property {number} offset Hz from that centre to the tuned channel's
 * @property {number} bandwidth Hz; 0 unless tuned
 * @property {boolean} scan
 * @property {boolean} cancel
 * @property {string} contrast
 * @property {string} update
 * @property {boolean} frozen
 * @property {boolean} [recording]
 * @property {boolean} [paused]
 * @property {boolean} [loop]
 * @property {number} [position] seconds
 * @property {number} [length] seconds
 */

/** @typedef {{name: string, on: boolean, moving: boolean}} Actor */

/**
 * The receiver at one moment. docs/api.md describes each key.
 * @typedef {object} Frame
 * @property {string} name
 * @property {string} kind
 * @property {number} rate
 * @property {number} frequency
 * @property {number} samples
 * @property {number} lost
 * @property {number} invalid
 * @property {number} clipped
 * @property {number} zeros
 * @property {boolean} replay
 * @property {number} take
 * @property {number} load
 * @property {number} latency
 * @property {Alignment} [alignment]
 * @property {number} [noise_removed_db]
 * @property {Settings} settings
 * @property {Actor[]} [demo]
 * @property {{rate: number, bins: number, top: number, spectrum: Uint8Array}} band
 * @property {number} start
 * @property {number} points
 * @property {Trace[]} antennas
 * @property {Station[]} stations
 */

/** The largest I or Q in a trace. */
export const PEAK = 127;

const STATION_BINS = 64;

/**
 * Reads a message: the length of a JSON header, the header, and the bytes that it describes.
 * @param {ArrayBuffer} message
 * @returns {Frame}
 */
export function decode(message) {
  let at = 4;
  const take = (/** @type {number} */ size) => message.slice(at, (at += size));
  /** @type {Frame} */
  const frame = JSON.parse(new TextDecoder().decode(take(new DataView(message).getUint32(0, true))));
  for (const trace of [...frame.antennas, ...frame.stations]) trace.iq = new Int8Array(take(2 * frame.points));
  for (const station of frame.stations) {
    station.values = new Int8Array(take(2 * frame.points));
    station.spectrum = new Uint8Array(take(STATION_BINS));
  }
  frame.band.spectrum = new Uint8Array(take(frame.band.bins));
  return frame;
}

/**
 * Returns a trace's mean power against full scale.
 * @param {Trace} trace
 */
export function power({ iq, peak }) {
  return (iq.reduce((sum, v) => sum + v * v, 0) / (iq.length / 2)) * (peak / PEAK) ** 2;
}
