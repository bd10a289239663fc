import { css } from "./look.js";

/** The share of each frame in the trace, and in the scale. */
const TRACE_RATE = 0.3;
const SCALE_RATE = 0.05;

const LEAST_RANGE_DB = 30;

/** A line of levels against frequency, which scales itself. */
export class Spectrum {
  #context;
  #colour;
  #levels = new Float32Array();
  /** The levels at the bottom and the top, in dB. */
  floor = NaN;
  top = NaN;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {import("./look.js").Colour} colour
   * @param {number} headroom the share of the height that is left free above the line
   */
  constructor(canvas, colour, headroom = 0.15) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#colour = colour;
    this.headroom = headroom;
    new ResizeObserver(() => {
      canvas.width = canvas.clientWidth * devicePixelRatio;
      canvas.height = canvas.clientHeight * devicePixelRatio;
    }).observe(canvas);
  }

  /**
   * @param {Uint8Array} depths half decibels under the top
   * @param {number} top dB
   */
  draw(depths, top) {
    const now = Float32Array.from(depths, (depth) => top - depth / 2);
    const levels = now.length === this.#levels.length ? this.#levels.map((dB, k) => dB + TRACE_RATE * (now[k] - dB)) : now;
    this.#levels = levels;
    this.floor = follow(this.floor, levels.slice().sort()[Math.floor(levels.length / 20)] - 4);
    this.top = follow(this.top, Math.max(...levels, this.floor + LEAST_RANGE_DB));

    const context = this.#context;
    const { width, height } = context.canvas;
    const line = new Path2D();
    levels.forEach((dB, k) => line.lineTo((k * width) / (levels.length - 1), height * (1 - (1 - this.headroom) * this.share(dB))));
    context.clearRect(0, 0, width, height);
    context.strokeStyle = css(this.#colour);
    context.lineWidth = devicePixelRatio;
    context.stroke(line);
    line.lineTo(width, height);
    line.lineTo(0, height);
    context.fillStyle = css(this.#colour, 0.16);
    context.fill(line);
  }

  /**
   * Returns how far up the scale a level lies, from 0 to 1.
   * @param {number} dB
   */
  share(dB) {
    return Math.min(Math.max((dB - this.floor) / (this.top - this.floor), 0), 1);
  }
}

/**
 * @param {number} shown NaN at first
 * @param {number} wanted
 */
function follow(shown, wanted) {
  return Number.isNaN(shown) ? wanted : shown + SCALE_RATE * (wanted - shown);
}
