import { Density } from "./density.js";
import { PEAK } from "./frame.js";

/** @import { Station, Trace } from "./frame.js" */

/** The edge of a raw plot, against the usual peak. */
const MARGIN = 1.2;

/** The share of the way, in decibels, that the scale moves to each frame's peak. Slow release holds it over pauses. */
const ATTACK = 0.15;
const RELEASE = 0.03;

/** Values to a symbol in an eye, and to a sweep in a wave. */
const STEPS = 8;
const SWEEP = 160;

/** The most symbols that an eye draws in a frame. */
const EYE_SYMBOLS = 48;

/** A square plot that fades. Each method draws a frame's worth in its own way. */
export class Plot {
  #density;
  #drawn = "";
  /** @type {number | undefined} */
  #peak;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./look.js").Colour} colour
   */
  constructor(canvas, colour) {
    this.#density = new Density(canvas, colour);
  }

  /**
   * I across and Q up, at a scale that follows the peaks.
   * @param {Trace} trace
   */
  raw({ iq, peak }) {
    this.#peak ??= peak;
    this.#peak *= (peak / this.#peak) ** (peak > this.#peak ? ATTACK : RELEASE);
    this.#scatter("raw", iq, peak / (MARGIN * this.#peak));
  }

  /** @param {Station} station */
  constellation({ values, modulation }) {
    this.#scatter(modulation, values, 1);
  }

  /**
   * Two symbols across, with the middle of one in the middle.
   * @param {Station} station
   */
  eye({ values }) {
    this.#begin("eye");
    for (let from = 0; from + 2 * STEPS < Math.min(values.length, EYE_SYMBOLS * STEPS); from += STEPS) {
      this.#sweep(values.subarray(from, from + 2 * STEPS + 1));
    }
    this.#density.draw(12);
  }

  /**
   * One sweep, from the steepest rise through zero, so that a steady tone stands still.
   * @param {Station} station
   */
  wave({ values }) {
    this.#begin("wave");
    const rise = (/** @type {number} */ k) => (values[k] <= 0 && values[k + 1] > 0 ? values[k + 2] - values[k - 1] : 0);
    let from = 1;
    for (let k = 1; k < Math.min(values.length - SWEEP, SWEEP); k++) if (rise(k) > rise(from)) from = k;
    this.#sweep(values.subarray(from, from + SWEEP));
    this.#density.draw(2);
  }

  /** @param {string} what */
  #begin(what) {
    if (what !== this.#drawn) this.#density.clear();
    this.#drawn = what;
  }

  /**
   * @param {string} what
   * @param {Int8Array} iq
   * @param {number} gain
   */
  #scatter(what, iq, gain) {
    const [MEMORY_POINTS, MEMORY_FRAMES] = [12000, 30];
    this.#begin(what);
    for (let k = 0; k < iq.length; k += 2) {
      this.#density.add((dither(iq[k]) * gain) / PEAK, (dither(iq[k + 1]) * gain) / PEAK);
    }
    this.#density.draw(Math.min(MEMORY_POINTS / (iq.length / 2), MEMORY_FRAMES));
  }

  /** @param {Int8Array} values to be joined by a smooth line from the left edge to the right */
  #sweep(values) {
    const dots = Math.ceil(1500 / values.length);
    const at = (/** @type {number} */ k) => values[Math.min(Math.max(k, 0), values.length - 1)] / PEAK;
    for (let k = 0; k < values.length - 1; k++) {
      const [a, b, c, d] = [at(k - 1), at(k), at(k + 1), at(k + 2)];
      for (let dot = 0; dot < dots; dot++) {
        const t = dot / dots; // along a Catmull–Rom spline
        const y = b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
        this.#density.add((2 * (k + t)) / (values.length - 1) - 1, y);
      }
    }
  }
}

/**
 * Spreads a rounded value over its step, which would otherwise beat with the pixels.
 * @param {number} value
 */
function dither(value) {
  return value + Math.random() - 0.5;
}
