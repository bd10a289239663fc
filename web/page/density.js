/** @import { Colour } from "./look.js" */

/** Pixels a side, at most: more would leave a frame's points too sparse. */
const MAX_SIZE = 256;

/** A bin is emptied once it has faded to this share of a point, long before it would be a slow subnormal number. */
const FAINT = 1e-3;

const SHADES = 1024;

/** White stands for this many times the density in which the average point lies. */
const WHITE = 3;

/** A square histogram that fades like a phosphor. */
export class Density {
  #context;
  #shades;
  #image = new ImageData(1, 1);
  #bins = new Float32Array(1);

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Colour} colour
   */
  constructor(canvas, colour) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#shades = shades(colour);
    new ResizeObserver(() => this.#resize(Math.min(canvas.clientWidth, MAX_SIZE))).observe(canvas);
  }

  /**
   * Adds a point, shared among its four nearest pixels. The plot spans ±1, with y upwards.
   * @param {number} x
   * @param {number} y
   */
  add(x, y) {
    const size = this.#image.width;
    const across = ((1 + x) * (size - 1)) / 2;
    const down = ((1 - y) * (size - 1)) / 2;
    if (!(across >= 0 && across < size - 1 && down >= 0 && down < size - 1)) return;
    const at = Math.floor(down) * size + Math.floor(across);
    const right = across % 1;
    const below = down % 1;
    this.#bins[at] += (1 - right) * (1 - below);
    this.#bins[at + 1] += right * (1 - below);
    this.#bins[at + size] += (1 - right) * below;
    this.#bins[at + size + 1] += right * below;
  }

  clear() {
    this.#bins.fill(0);
  }

  /**
   * Paints the points, and then fades them.
   * @param {number} memory the frames in which a point fades by 1/e
   */
  draw(memory) {
    const bins = this.#bins;
    let sum = 0;
    let squares = 0;
    for (let k = 0; k < bins.length; k++) {
      sum += bins[k];
      squares += bins[k] ** 2;
    }
    const gain = squares > 0 ? (SHADES * sum) / (WHITE * squares) : 0;
    const keep = Math.exp(-1 / memory);
    const pixels = new Uint32Array(this.#image.data.buffer);
    for (let k = 0; k < bins.length; k++) {
      pixels[k] = this.#shades[Math.min(Math.floor(bins[k] * gain), SHADES - 1)];
      bins[k] = bins[k] > FAINT ? bins[k] * keep : 0;
    }
    this.#context.putImageData(this.#image, 0, 0);
  }

  /** @param {number} size */
  #resize(size) {
    if (size === 0 || size === this.#image.width) return;
    this.#context.canvas.width = this.#context.canvas.height = size;
    this.#image = new ImageData(size, size);
    this.#bins = new Float32Array(size * size);
  }
}

/**
 * Returns pixels for rising density: clear, through the colour, to white.
 * @param {Colour} colour
 */
function shades(colour) {
  const rgba = new Uint8ClampedArray(4 * SHADES);
  for (let k = 0; k < SHADES; k++) {
    const density = k / (SHADES - 1);
    const white = 0.9 * density ** 2;
    const opacity = (2 * density) ** 0.6;
    rgba.set([...colour.map((c) => c + (255 - c) * white), 255 * opacity], 4 * k);
  }
  return new Uint32Array(rgba.buffer);
}
