/** @typedef {[red: number, green: number, blue: number]} Colour */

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
 * @type {Colour}
 */
export const GREY = [160, 176, 200];

/**
 * A station's colour depends on its ID alone, so it is the same on any lane and in any browser.
 * @param {number} id
 */
export function stationColour(id) {
  return STATION_COLOURS[(id - 1) % STATION_COLOURS.length];
}

/** @param {Colour} colour */
export function css(colour, opacity = 1) {
  return `rgb(${colour.join(" ")} / ${opacity})`;
}
