import { find } from "./dom.js";

/** The most cards kept for traces that have gone. */
const MAX_OFF = 6;

/**
 * @template T
 * @typedef {{element: HTMLElement, show(trace: T): void, showOff(): void, close(): void}} Card
 */

/**
 * Keeps a card for each of a changing set of traces, in order of ID.
 * @template {{id: number}} T
 */
export class Panel {
  /** @type {Map<number, {card: Card<T>, seen: number}>} */
  #cards = new Map();
  #grid;
  #newCard;
  #linger;

  /**
   * @param {HTMLElement} section
   * @param {(trace: T) => Card<T>} newCard
   * @param {number} linger milliseconds for which a card outlasts its trace
   */
  constructor(section, newCard, linger = 0) {
    this.#grid = find(".cards", HTMLElement, section);
    this.#newCard = newCard;
    this.#linger = linger;
  }

  /** @param {T[]} traces */
  show(traces) {
    const now = performance.now();
    for (const trace of traces) {
      const card = this.#cards.get(trace.id)?.card ?? this.#add(trace);
      card.show(trace);
      this.#cards.set(trace.id, { card, seen: now });
    }
    [...this.#cards]
      .filter(([id]) => !traces.some((trace) => trace.id === id))
      .sort(([, a], [, b]) => b.seen - a.seen)
      .forEach(([id, { card, seen }], rank) => {
        if (rank < MAX_OFF && now - seen < this.#linger) card.showOff();
        else this.#remove(id);
      });
  }

  clear() {
    for (const id of this.#cards.keys()) this.#remove(id);
  }

  /**
   * The other cards stay where they are, and so keep the keyboard's focus.
   * @param {T} trace
   */
  #add(trace) {
    const card = this.#newCard(trace);
    const before = [...this.#cards.keys()].filter((id) => id < trace.id).length;
    this.#grid.insertBefore(card.element, this.#grid.children[before] ?? null);
    return card;
  }

  /** @param {number} id */
  #remove(id) {
    this.#cards.get(id)?.card.close();
    this.#cards.delete(id);
  }
}
