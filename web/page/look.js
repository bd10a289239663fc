import { si } from "./format.js";

/** @import { Trace } from "./frame.js" */

/** @typedef {[red: number, green: number, blue: number]} Colour */

/**
 * How a trace is named and coloured.
 * @typedef {{title: string, note: string, colour: Colour}} Look
 */

/**
 * Neighbours in this list are far apart in hue.
 * @type {Colour[]}
 */
const STATION_COLOURS = [
  [56, 189, 248],
  [251, 146, 60],
  [74, 222, 128],
  [244, 114, 182],
  [250, 204, 21],
  [167, 139, 250],
  [45, 212, 191],
  [248, 113, 113],
  [163, 230, 53],
  [96, 140, 255],
  [214, 180, 140],
  [226, 110, 250],
];

/**
 * Antennas are grey, which leaves colour to the stations.
 * @param {Trace} trace
 * @returns {Look}
 */
export function antennaLook({ id }) {
  return { title: `Antenna ${id}`, note: "", colour: [160, 176, 200] };
}

/**
 * A station's colour depends on its ID alone, so it is the same on any lane and in any browser. One that a scan
 * has found goes by its frequency.
 * @param {Trace} trace
 * @returns {Look}
 */
export function stationLook({ id, lane, frequency }) {
  const title = frequency === undefined ? `Station ${id}` : si(Math.round(frequency / 100) * 100, "Hz");
  return { title, note: `lane ${lane}`, colour: STATION_COLOURS[(id - 1) % STATION_COLOURS.length] };
}
