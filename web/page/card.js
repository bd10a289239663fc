import { find, isPressed, setPressed, setReading, setText, stamp } from "./dom.js";
import { decibels, level, si, signed } from "./format.js";
import { power } from "./frame.js";
import { css, GREY, stationColour } from "./look.js";
import { Plot } from "./plot.js";
import { Spectrum } from "./spectrum.js";

/** @import { Station, Trace } from "./frame.js" */
/** @import { Player } from "./player.js" */

/** The share of each frame in the level shown: small enough for the digits to be read. */
const LEVEL_RATE = 0.1;

/** For the same reason, a station's figures change no more often than this. */
const FIGURES_MS = 400;

const TONES = { separated: "good", mixed: "warn", searching: "" };

/** What an antenna's card and a station's have in common: a title, a level, a plot and a button to listen. */
class Card {
  #power = 0;

  /**
   * @param {"antenna" | "station"} kind
   * @param {number} id
   * @param {import("./look.js").Colour} colour
   * @param {Player} player
   */
  constructor(kind, id, colour, player) {
    const title = `${kind === "antenna" ? "Antenna" : "Station"} ${id}`;
    this.element = stamp(`#${kind}`);
    this.element.style.setProperty("--colour", css(colour));
    this.write(".title", title);

    const canvas = find(".plot canvas", HTMLCanvasElement, this.element);
    canvas.setAttribute("aria-label", `Plot of ${title}`);
    this.plot = new Plot(canvas, colour);

    /** @type {string | undefined} the mode of sound that suits it */
    this.mode = undefined;
    this.listen = find(".listen", HTMLButtonElement, this.element);
    this.listen.setAttribute("aria-label", `Listen to ${title}`);
    this.listen.onclick = () => player.toggle(`${kind}=${id}`, this.mode);
    this.isHeard = () => player.subject === `${kind}=${id}`;
  }

  /**
   * @param {string} selector
   * @param {string} text
   */
  write(selector, text) {
    setText(find(selector, HTMLElement, this.element), text);
  }

  /** @param {Trace} trace */
  showLevel(trace) {
    const now = power(trace);
    this.#power = now > 0 && this.#power > 0 ? LEVEL_RATE * now + (1 - LEVEL_RATE) * this.#power : now;
    this.write(".level", level(this.#power));
    this.element.classList.remove("off");
    setPressed(this.listen, this.isHeard());
  }

  /** Dims the card, leaving its last plot. */
  showOff() {
    this.element.classList.add("off");
    setPressed(this.listen, this.isHeard());
  }

  close() {
    this.element.remove();
  }
}

export class AntennaCard extends Card {
  /**
   * @param {Trace} trace
   * @param {Player} player
   */
  constructor({ id }, player) {
    super("antenna", id, GREY, player);
  }

  /** @param {Trace} trace */
  show(trace) {
    this.showLevel(trace);
    this.plot.raw(trace);
  }
}

export class StationCard extends Card {
  #raw = find(".raw", HTMLButtonElement, this.element);
  #verdict = find(".verdict", HTMLElement, this.element);
  #spectrum;
  #written = -Infinity;

  /**
   * @param {Station} station
   * @param {Player} player
   */
  constructor({ id }, player) {
    super("station", id, stationColour(id), player);
    this.#spectrum = new Spectrum(find(".spectrum canvas", HTMLCanvasElement, this.element), stationColour(id));
    this.#raw.onclick = () => setPressed(this.#raw, !isPressed(this.#raw));
  }

  /** @param {Station} station */
  show(station) {
    const shape = isPressed(this.#raw) ? undefined : station.shape;
    this.showLevel(station);
    this.plot[shape ?? "raw"](station);
    this.#spectrum.draw(station.spectrum, 0);
    this.mode = suitedMode(station);
    this.write(".modulation", station.modulation);
    this.write(".shape", caption(station, shape));
    setReading(this.#verdict, station.verdict, TONES[station.verdict]);
    if (performance.now() - this.#written > FIGURES_MS) this.#showFigures(station);
  }

  showOff() {
    super.showOff();
    setReading(this.#verdict, "off");
  }

  /** @param {Station} station */
  #showFigures({ lane, frequency, sinr, evm, baud, offset, span, steering }) {
    this.#written = performance.now();
    this.write(".note", `lane ${lane}`);
    this.write(".sinr", decibels(sinr));
    this.write(".evm", evm ? `${(100 * evm).toFixed(1)}%` : "–");
    this.write(".baud", baud ? si(baud, "Bd", 4) : "–");
    this.write(".offset", signed(si(offset, "Hz", frequency === undefined ? 3 : 4)));
    this.write(".span", frequency === undefined ? si(span, "Hz", 2) : si(Math.round(frequency / 100) * 100, "Hz"));
    const iq = Int8Array.from(atob(steering), (byte) => byte.charCodeAt(0));
    const phasors = Array.from(iq, (v, k) => (k % 2 ? ` ${-v}` : `M0 0L${v}`));
    find("path", SVGPathElement, this.element).setAttribute("d", phasors.join(""));
  }
}

/**
 * Says what a station's plot shows.
 * @param {Station} station
 * @param {Station["shape"]} shape
 */
function caption({ modulation, locked }, shape) {
  const what = ["AM", "OOK"].includes(modulation) ? "envelope" : "frequency";
  const lock = locked ? "locked" : "not locked";
  return { constellation: lock, eye: `${what}, ${lock}`, wave: what, raw: "raw IQ" }[shape ?? "raw"];
}

/** @param {Station} station */
function suitedMode({ modulation, bandwidth }) {
  const WIDEST_NARROW = 30e3;
  if (["AM", "OOK", "carrier"].includes(modulation)) return "am";
  return bandwidth > WIDEST_NARROW ? "wfm" : "nfm";
}
