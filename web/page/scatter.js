import { Density } from "./density.js";
import { PEAK } from "./frame.js";

/** The edge of the plot, against the usual peak. */
const MARGIN = 1.2;

/** The share of the way, in decibels, that the scale moves to each frame's peak. Slow release holds it over pauses. */
const ATTACK = 0.15;
const RELEASE = 0.03;

/** A plot of I across and Q up, which scales itself. */
export class Scatter {
  #density;
  /** @type {number | undefined} */
  #peak;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./look.js").Colour} colour
   */
  constructor(canvas, colour) {
    this.#density = new Density(canvas, colour);
  }

  /** @param {import("./frame.js").Trace} trace */
  add({ iq, peak }) {
    this.#peak ??= peak;
    this.#peak *= (peak / this.#peak) ** (peak > this.#peak ? ATTACK : RELEASE);
    const step = peak / PEAK / (MARGIN * this.#peak);
    for (let k = 0; k < iq.length; k += 2) {
      this.#density.add(dither(iq[k]) * step, dither(iq[k + 1]) * step);
    }
    this.#density.draw();
  }
}

/**
 * Spreads a rounded value over its step, which would otherwise beat with the pixels.
 * @param {number} value
 */
function dither(value) {
  return value + Math.random() - 0.5;
}
