import { find, make } from "./dom.js";
import { si, signed } from "./format.js";
import { change } from "./link.js";
import { css, GREY, stationColour } from "./look.js";
import { Spectrum } from "./spectrum.js";
import { Waterfall } from "./waterfall.js";

/** @import { Frame } from "./frame.js" */

/** A pointer that moves fewer pixels than this has clicked. */
const CLICK = 5;

/** Stations' marks lie in rows, so that those on one frequency show. */
const [MARK_ROWS, MARK_PITCH] = [5, 9];

/** The band's spectrum and waterfall, on which stations are marked and a channel is chosen. */
export class Band {
  #view = find("#view", HTMLElement);
  #spectrum = new Spectrum(find("#spectrum", HTMLCanvasElement), GREY, 0.38);
  #waterfall = new Waterfall(find("#waterfall", HTMLCanvasElement));
  #scaled = "";
  /** @type {Frame | undefined} */
  #frame;
  /** @type {{from: number, to: number} | undefined} shares of the width */
  #drag;

  constructor() {
    const view = this.#view;
    const at = (/** @type {PointerEvent} */ e) => (e.clientX - view.getBoundingClientRect().left) / view.clientWidth;
    view.onpointerdown = (e) => {
      if (e.button !== 0) return;
      view.setPointerCapture(e.pointerId);
      this.#drag = { from: at(e), to: at(e) };
    };
    view.onpointermove = (e) => {
      if (this.#drag) this.#drag.to = at(e);
    };
    view.onpointercancel = () => (this.#drag = undefined);
    view.onpointerup = (e) => {
      if (this.#drag) this.#choose(this.#drag.from, at(e));
      this.#drag = undefined;
    };
    view.onkeydown = (e) => this.#press(e);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} flowing
   */
  show(frame, flowing) {
    const { band, settings } = (this.#frame = frame);
    if (band.bins > 0) this.#spectrum.draw(band.spectrum, band.top);
    if (band.bins > 0 && flowing) this.#waterfall.add(Array.from(band.spectrum, (depth) => this.#spectrum.share(band.top - depth / 2)));
    this.#showScale(settings.frequency, band.rate);
    this.#showMarks(frame);

    const channel = find("#channel", HTMLElement);
    const [centre, width] = [0.5 + settings.offset / band.rate, settings.bandwidth / band.rate];
    const { from, to } = this.#drag ?? { from: centre - width / 2, to: centre + width / 2 };
    channel.hidden = from === to;
    Object.assign(channel.style, across(from, to));
  }

  /** @param {Frame} frame */
  #showMarks({ band, settings, stations }) {
    const room = 22 / this.#view.clientWidth;
    /** @type {{ids: number[], from: number, to: number}[][]} */
    const rows = Array.from({ length: MARK_ROWS }, () => []);
    for (const { id, offset, bandwidth } of stations) {
      const from = 0.5 + (settings.offset + offset - bandwidth / 2) / band.rate;
      const mark = { ids: [id], from, to: from + bandwidth / band.rate };
      const clashes = rows.map((row) => row.find((other) => other.from < mark.to + room && mark.from < other.to + room));
      if (clashes.includes(undefined)) rows[clashes.indexOf(undefined)].push(mark);
      else clashes.at(-1)?.ids.push(id);
    }
    find("#marks", HTMLElement).replaceChildren(
      ...rows.flatMap((row, k) =>
        row.map(({ ids: [id, ...others], from, to }) => {
          const mark = make("div", "", { ...across(from, to), top: `${7 + k * MARK_PITCH}px`, "--colour": css(stationColour(id)) });
          mark.dataset.id = others.length ? `${id} and ${others.length} more` : String(id);
          return mark;
        }),
      ),
    );
  }

  /**
   * @param {number} centre Hz; 0 if unknown
   * @param {number} rate
   */
  #showScale(centre, rate) {
    const labels = Math.max(Math.floor(this.#view.clientWidth / 90), 5);
    if (this.#scaled === `${centre} ${rate} ${labels}`) return;
    this.#scaled = `${centre} ${rate} ${labels}`;
    const decade = 10 ** Math.floor(Math.log10(rate / labels));
    const step = decade * ([1, 2, 5].find((k) => k * decade >= rate / labels) ?? 10);
    const first = Math.ceil((centre - rate / 2) / step);
    const ticks = Array.from({ length: labels }, (_, k) => (first + k) * step);
    find("#scale", HTMLElement).replaceChildren(
      ...ticks
        .filter((hz) => Math.abs(hz - centre) / rate < 0.5 - 36 / this.#view.clientWidth)
        .map((hz) => make("span", centre ? si(hz, "Hz") : signed(si(hz, "Hz")), { left: `${50 + (100 * (hz - centre)) / rate}%` })),
    );
  }

  /**
   * A drag gives the channel's edges. A click gives its centre, or picks the narrowest station that is there.
   * @param {number} from share of the width
   * @param {number} to
   */
  #choose(from, to) {
    if (!this.#frame) return;
    const { band, settings, stations } = this.#frame;
    const [centre, slack] = [((from + to) / 2 - 0.5) * band.rate, (CLICK / this.#view.clientWidth) * band.rate];
    const width = Math.abs(to - from) * band.rate;
    const [station] = stations
      .filter((s) => s.bandwidth > 0 && Math.abs(settings.offset + s.offset - centre) < s.bandwidth / 2 + slack)
      .sort((a, b) => a.bandwidth - b.bandwidth);
    if (width > slack) this.#tune(centre, width);
    else if (station) this.#tune(settings.offset + station.offset, Math.max(1.6 * station.bandwidth, band.rate / 200));
    else this.#tune(centre, settings.bandwidth || band.rate / 20);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (!this.#frame) return;
    const { band, settings } = this.#frame;
    const width = settings.bandwidth || band.rate / 20;
    const moves = { ArrowLeft: [-0.25, 1], ArrowRight: [0.25, 1], ArrowUp: [0, 1.25], ArrowDown: [0, 0.8] };
    const [, move] = Object.entries(moves).find(([key]) => key === event.key) ?? [];
    if (move) this.#tune(settings.offset + move[0] * width, move[1] * width);
    else if (event.key === "Escape") change({ bandwidth: 0 });
    else return;
    event.preventDefault();
  }

  /**
   * Tunes to round figures within the band.
   * @param {number} centre Hz from the band's
   * @param {number} width
   */
  #tune(centre, width) {
    const rate = this.#frame?.band.rate ?? 0;
    const bandwidth = Math.min(Number(width.toPrecision(2)), rate);
    const [step, reach] = [10 ** Math.floor(Math.log10(bandwidth / 20)), Math.floor((rate - bandwidth) / 2)];
    change({ offset: Math.min(Math.max(Math.round(centre / step) * step, -reach), reach), bandwidth });
  }
}

/**
 * Returns the style of what lies between two shares of the width.
 * @param {number} from
 * @param {number} to
 */
function across(from, to) {
  return { left: `${100 * Math.min(from, to)}%`, width: `${100 * Math.abs(to - from)}%` };
}
