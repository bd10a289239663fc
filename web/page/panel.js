import { Card } from "./card.js";
import { find } from "./dom.js";

/** @import { Trace } from "./frame.js" */
/** @import { Look } from "./look.js" */

/** The most cards kept for traces that have gone. */
const MAX_OFF = 6;

/** Keeps a card for each of a changing set of traces, in order of ID. */
export class Panel {
  /** @type {Map<number, {card: Card, seen: number}>} */
  #cards = new Map();
  #arranged = "";
  #grid;
  #look;
  #linger;

  /**
   * @param {HTMLElement} section
   * @param {(trace: Trace) => Look} look
   * @param {number} linger milliseconds for which a card outlasts its trace
   */
  constructor(section, look, linger = 0) {
    this.#grid = find(".cards", HTMLElement, section);
    this.#look = look;
    this.#linger = linger;
  }

  /** @param {Trace[]} traces */
  show(traces) {
    const now = performance.now();
    for (const trace of traces) {
      const look = this.#look(trace);
      const card = this.#cards.get(trace.id)?.card ?? new Card(look);
      card.show(trace, look);
      this.#cards.set(trace.id, { card, seen: now });
    }
    [...this.#cards]
      .filter(([id]) => !traces.some((trace) => trace.id === id))
      .sort(([, a], [, b]) => b.seen - a.seen)
      .forEach(([id, { card, seen }], rank) => {
        if (rank < MAX_OFF && now - seen < this.#linger) card.showOff();
        else this.#cards.delete(id);
      });
    this.#arrange();
  }

  #arrange() {
    const cards = [...this.#cards].sort(([a], [b]) => a - b);
    const ids = String(cards.map(([id]) => id));
    if (ids === this.#arranged) return;
    this.#arranged = ids;
    const columns = Math.max(2, Math.ceil(Math.sqrt(cards.length)));
    this.#grid.style.setProperty("--columns", String(columns));
    this.#grid.style.setProperty("--narrow-columns", columns > 2 ? "2" : "1");
    this.#grid.replaceChildren(...cards.map(([, { card }]) => card.element));
  }
}
