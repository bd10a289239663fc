const ROWS = 120;

/** From the floor to the top. The colours grow steadily lighter, so they can be read without their hue. */
const RAMP = [
  [5, 7, 10],
  [14, 30, 72],
  [24, 84, 140],
  [40, 160, 170],
  [170, 220, 120],
  [255, 250, 200],
];

/** The band's past, with the newest at the top. */
export class Waterfall {
  #context;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    canvas.height = ROWS;
  }

  /** @param {number[]} shares of the scale, from 0 to 1, for each bin */
  add(shares) {
    const { canvas } = this.#context;
    if (canvas.width !== shares.length) canvas.width = shares.length;
    const row = new ImageData(shares.length, 1);
    shares.forEach((share, bin) => {
      const at = Math.min(share, 0.999) * (RAMP.length - 1);
      const [low, high] = [RAMP[Math.floor(at)], RAMP[Math.floor(at) + 1]];
      row.data.set([...low.map((c, k) => c + (high[k] - c) * (at % 1)), 255], 4 * bin);
    });
    this.#context.drawImage(canvas, 0, 1);
    this.#context.putImageData(row, 0, 0);
  }
}
