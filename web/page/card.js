import { find, setText } from "./dom.js";
import { decibels, level } from "./format.js";
import { power } from "./frame.js";
import { Scatter } from "./scatter.js";

/** @import { Trace } from "./frame.js" */
/** @import { Look } from "./look.js" */

/** The share of each frame in the level shown: small enough for the digits to be read. */
const LEVEL_RATE = 0.1;

const TONES = { separated: "good", mixed: "warn", searching: "" };

/** One antenna or station: its name, level and plot, and a station's verdict. */
export class Card {
  #note;
  #level;
  #scatter;
  #power = 0;

  /** @param {Look} look */
  constructor({ title, colour }) {
    const copy = document.importNode(find("#card", HTMLTemplateElement).content, true);
    this.element = find(".card", HTMLElement, copy);
    this.element.style.setProperty("--colour", `rgb(${colour.join(" ")})`);
    setText(find(".title", HTMLElement, copy), title);
    this.#note = find(".note", HTMLElement, copy);
    this.#level = find(".level", HTMLElement, copy);

    const canvas = find("canvas", HTMLCanvasElement, copy);
    canvas.setAttribute("aria-label", `I and Q of ${title}`);
    this.#scatter = new Scatter(canvas, colour);
  }

  /**
   * @param {Trace} trace
   * @param {Look} look
   */
  show(trace, { note }) {
    const now = power(trace);
    this.#power = now > 0 && this.#power > 0 ? LEVEL_RATE * now + (1 - LEVEL_RATE) * this.#power : now;
    setText(this.#level, level(this.#power));
    setText(this.#note, note);
    this.#scatter.add(trace);
    this.element.classList.remove("off");
    this.#showFindings(trace);
  }

  /** Dims the card of a station that has gone, leaving its last plot. */
  showOff() {
    this.element.classList.add("off");
    this.#setVerdict("off", "");
  }

  /** @param {Trace} trace */
  #showFindings({ sinr, verdict = "searching", steering = "" }) {
    if (sinr === undefined) return;
    find(".findings", HTMLElement, this.element).hidden = false;
    this.#setVerdict(verdict, TONES[verdict]);
    setText(find(".sinr", HTMLElement, this.element), `SINR ${decibels(sinr)}`);
    const iq = Int8Array.from(atob(steering), (byte) => byte.charCodeAt(0));
    const phasors = Array.from(iq, (v, k) => (k % 2 ? ` ${-v}` : `M0 0L${v}`));
    find("path", SVGPathElement, this.element).setAttribute("d", phasors.join(""));
  }

  /**
   * @param {string} text
   * @param {string} tone
   */
  #setVerdict(text, tone) {
    const element = find(".verdict", HTMLElement, this.element);
    setText(element, text);
    element.dataset.tone = tone;
  }
}
