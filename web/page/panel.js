import { Card } from "./card.js";
import { find } from "./dom.js";

/** @import { Trace } from "./frame.js" */
/** @import { Look } from "./look.js" */

/** Keeps a card for each of a changing set of traces. */
export class Panel {
  /** @type {Map<number, Card>} */
  #cards = new Map();
  #grid;
  #look;

  /**
   * @param {HTMLElement} section
   * @param {(trace: Trace) => Look} look
   */
  constructor(section, look) {
    this.#grid = find(".cards", HTMLElement, section);
    this.#look = look;
  }

  /** @param {Trace[]} traces */
  show(traces) {
    const before = this.#cards;
    this.#cards = new Map();
    for (const trace of traces) {
      const look = this.#look(trace);
      const card = before.get(trace.id) ?? new Card(look);
      card.show(trace, look);
      this.#cards.set(trace.id, card);
    }
    if (String([...before.keys()]) !== String([...this.#cards.keys()])) this.#arrange();
  }

  #arrange() {
    const columns = Math.max(2, Math.ceil(Math.sqrt(this.#cards.size)));
    this.#grid.style.setProperty("--columns", String(columns));
    this.#grid.style.setProperty("--narrow-columns", columns > 2 ? "2" : "1");
    this.#grid.replaceChildren(...Array.from(this.#cards.values(), (card) => card.element));
  }
}
