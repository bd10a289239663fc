import { find, setText } from "./dom.js";
import { clock, count, percent, si } from "./format.js";

/** How long the count of samples may stand still before the source is called stalled. */
const STALL_MS = 2000;

/** The status strip. */
export class Strip {
  #samples = 0;
  #advanced = performance.now();

  /** @param {import("./frame.js").Frame} frame */
  show({ name, kind, rate, frequency, samples, lost, invalid, clipped, zeros, replay, alignment }) {
    if (samples !== this.#samples) {
      this.#samples = samples;
      this.#advanced = performance.now();
    }
    const flowing = samples > 0 && performance.now() - this.#advanced < STALL_MS;
    const mode = replay ? "Replay" : "Live";
    set("#health", flowing ? mode : "No samples from the source", flowing ? "good" : "warn");
    document.body.classList.toggle("stale", !flowing);

    set("#source", name === kind ? name : `${name} (${kind})`);
    set("#frequency", frequency ? si(frequency, "Hz") : "unknown");
    set("#rate", rate ? si(rate, "S/s") : "unknown");
    set("#time", rate ? clock(samples / rate) : "unknown");
    set("#lost", lost ? percent(lost / samples) : "none", lost ? "warn" : "");
    const flaws = [
      clipped && `${count(clipped)} clipped: lower the gain`,
      invalid && `${count(invalid)} invalid`,
      zeros && `${count(zeros)} zeros`,
    ].filter(Boolean);
    set("#flaws", flaws.join("; ") || "none", flaws.length ? "warn" : "");
    find("#receivers", HTMLElement).hidden = !alignment;
    if (alignment) showAlignment(alignment);
    find("#readings", HTMLElement).hidden = false;
  }

  /** Says that the server has gone. */
  showLost() {
    set("#health", "Reconnecting to unmix", "bad");
    document.body.classList.add("stale");
  }
}

/** @param {import("./frame.js").Alignment} alignment */
function showAlignment({ state, receivers }) {
  const others = receivers.slice(1);
  if (state === "locked") {
    const worst = (/** @type {"offset" | "ppm"} */ key) => Math.max(...others.map((r) => Math.abs(r[key])));
    const slips = others.reduce((sum, r) => sum + r.slips, 0);
    const apart = `${worst("offset").toFixed(1)} samples and ${worst("ppm").toFixed(1)} ppm apart`;
    set("#alignment", `locked, ${apart}${slips ? `; slips: ${count(slips)}` : ""}`, "good");
  } else if (state === "searching") {
    set("#alignment", "searching", "warn");
  } else {
    set("#alignment", "hear nothing in common: check antennas, gain and frequency", "bad");
  }
}

/**
 * @param {string} selector
 * @param {string} text
 * @param {"good" | "warn" | "bad" | ""} tone
 */
function set(selector, text, tone = "") {
  const element = find(selector, HTMLElement);
  setText(element, text);
  element.dataset.tone = tone;
}
