import { find, setReading, setText } from "./dom.js";
import { count, percent, si } from "./format.js";

/** @import { Alignment, Frame } from "./frame.js" */

/** How long a count may stand still before it is said to have stopped. */
const STILL_MS = 2000;

/** Over this time, the longest latency is shown. */
const LATENCY_MS = 1000;

/** Tells whether a count has lately grown. */
class Growth {
  #count = 0;
  #grown = -Infinity;

  /** @param {number} now */
  isRecent(now) {
    if (now > 0 && now !== this.#count) this.#grown = performance.now();
    this.#count = now;
    return performance.now() - this.#grown < STILL_MS;
  }
}

/** The status strip. */
export class Strip {
  #samples = new Growth();
  #lost = new Growth();
  #clipped = new Growth();
  #invalid = new Growth();
  #zeros = new Growth();
  #latency = { longest: 0, since: -Infinity };

  /**
   * Returns whether samples are flowing.
   * @param {Frame} frame
   */
  show(frame) {
    const { name, kind, band, samples, lost, clipped, load, replay, alignment, settings } = frame;
    const flowing = this.#samples.isRecent(samples) && !settings.paused;
    if (flowing) set("#health", replay ? "Replay" : "Live", "good");
    else set("#health", settings.paused ? "Paused" : "No samples", "warn");
    document.body.classList.remove("stale");

    const [dropping, clipping] = [this.#lost.isRecent(lost), this.#clipped.isRecent(clipped)];
    set("#source", name === kind ? name : `${name} (${kind})`);
    set("#rate", si(band.rate, "S/s"));
    const [word, tone] = load < 0.5 ? ["light", "good"] : load < 0.85 ? ["busy", "warn"] : ["too high", "bad"];
    set("#load", `${word}, ${Math.round(100 * load)}%`, tone);
    set("#lost", lost ? `${dropping ? "now" : "earlier"}, ${percent(lost / samples)}` : "none", dropping ? "bad" : lost ? "warn" : "good");
    set("#clipping", clipping ? "now" : clipped ? "earlier" : "none", clipping ? "bad" : clipped ? "warn" : "good");
    this.#showLatency(frame.latency);
    showAlignment(alignment);
    find("#readings", HTMLElement).hidden = false;

    const troubles = [
      !flowing && !settings.paused && `No samples are coming from ${name}. Check that it is connected and running; unmix goes on trying.`,
      alignment?.state === "nothing in common" && "The receivers hear nothing in common: check the antennas, the gain and the frequency.",
      this.#zeros.isRecent(frame.zeros) && "The input holds runs of zeros.",
      this.#invalid.isRecent(frame.invalid) && `The input has had ${count(frame.invalid)} values that are not numbers: check its sample type.`,
    ];
    setText(find("#trouble", HTMLElement), troubles.filter(Boolean).join(" "));
    return flowing;
  }

  /** Says that the server has gone. */
  showLost() {
    set("#health", "Reconnecting", "bad");
    setText(find("#trouble", HTMLElement), "unmix has stopped, or cannot be reached. This page will find it again by itself.");
    document.body.classList.add("stale");
  }

  /** @param {number} seconds */
  #showLatency(seconds) {
    const longest = (this.#latency.longest = Math.max(this.#latency.longest, seconds));
    if (performance.now() - this.#latency.since < LATENCY_MS) return;
    this.#latency = { longest: 0, since: performance.now() };
    const [word, tone] = longest < 0.3 ? ["low", "good"] : ["high", "warn"];
    set("#latency", `${word}, ${Math.round(1000 * longest)} ms`, tone);
  }
}

/** @param {Alignment | undefined} alignment */
function showAlignment(alignment) {
  const { state, receivers = [] } = alignment ?? {};
  const worst = (/** @type {"offset" | "ppm" | "slips"} */ key) => Math.max(...receivers.map((r) => Math.abs(r[key])));
  set("#alignment", state ?? "coherent", state === "searching" ? "warn" : state === "nothing in common" ? "bad" : "good");
  find("#alignment", HTMLElement).title =
    state === "locked" ? `${worst("offset").toFixed(1)} samples and ${worst("ppm").toFixed(1)} ppm apart; slips: ${worst("slips")}` : "";
}

/**
 * @param {string} selector
 * @param {string} text
 * @param {string} [tone]
 */
function set(selector, text, tone) {
  setReading(find(selector, HTMLElement), text, tone);
}
