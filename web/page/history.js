import uPlot from "./vendor/uPlot.js";

const KEPT = 240;
const HEIGHT = 160;
const AXIS = { stroke: "#8d9aae", grid: { stroke: "#273040", width: 1 }, ticks: { show: false }, font: "11px system-ui" };

/** A chart of some named values against time. */
export class History {
  #element;
  /** @type {{time: number, values: Map<string, number>}[]} */
  #points = [];
  /** @type {Map<string, string>} */
  #colours = new Map();
  #charted = "";
  /** @type {uPlot | undefined} */
  #chart;

  /** @param {HTMLElement} element */
  constructor(element) {
    this.#element = element;
  }

  /** @param {{label: string, colour: string, value: number}[]} readings */
  add(readings) {
    const values = new Map(readings.map(({ label, value }) => [label, value]));
    this.#points = [...this.#points.slice(1 - KEPT), { time: performance.now() / 1000, values }];
    this.#colours = new Map(readings.map(({ label, colour }) => [label, colour]));
  }

  clear() {
    this.#points = [];
  }

  /** Charts the past of those that the latest readings have. */
  draw() {
    const [labels, width] = [[...this.#colours.keys()], this.#element.clientWidth];
    if (this.#charted !== `${labels} ${width}`) {
      this.#charted = `${labels} ${width}`;
      this.#chart?.destroy();
      const series = labels.map((label) => ({ label, stroke: this.#colours.get(label), width: 1.5, points: { show: false } }));
      const seconds = { ...AXIS, size: 24, values: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks.map((t) => `${t} s`) };
      this.#chart = new uPlot({
        width, height: HEIGHT, series: [{ label: "s" }, ...series], axes: [seconds, { ...AXIS, size: 42 }],
        scales: { x: { time: false } }, legend: { live: false, show: labels.length > 1 }, cursor: { show: false },
      }, [], this.#element);
    }
    const now = this.#points.at(-1)?.time ?? 0;
    this.#chart?.setData([
      this.#points.map(({ time }) => time - now),
      ...labels.map((label) => this.#points.map(({ values }) => values.get(label) ?? null)),
    ]);
  }
}
