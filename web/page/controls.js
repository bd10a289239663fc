import { find, isPressed, setPressed, setText, stamp } from "./dom.js";
import { clock, decibels, parseHertz, si, signed } from "./format.js";
import { change, command, refuse } from "./link.js";

/** @import { Actor, Frame, Settings } from "./frame.js" */

/** How long a control shows what the user has set, before it shows the server's word again. */
const GRACE_MS = 600;

const SWITCHES = /** @type {const} */ (["scan", "cancel", "loop"]);
const BUTTONS = /** @type {const} */ (["paused", "frozen", "recording"]);
const CHOICES = /** @type {const} */ (["contrast", "update"]);

const input = (/** @type {string} */ id) => find(`#${id}`, HTMLInputElement);
const button = (/** @type {string} */ id) => find(`#${id}`, HTMLButtonElement);
const select = (/** @type {string} */ id) => find(`#${id}`, HTMLSelectElement);

/** Everything that changes a setting, but for the band's own view. */
export class Controls {
  /** @type {Frame | undefined} */
  #frame;
  #touched = -Infinity;

  constructor() {
    for (const key of SWITCHES) input(key).onchange = () => change({ [key]: input(key).checked });
    for (const key of BUTTONS) button(key).onclick = () => change({ [key]: !isPressed(button(key)) });
    for (const key of CHOICES) select(key).onchange = () => change({ [key]: select(key).value });
    button("untune").onclick = () => change({ bandwidth: 0 });
    button("reset").onclick = () => command("POST", "reset");
    input("position").onchange = () => change({ position: Math.min(input("position").valueAsNumber, 0.999 * Number(input("position").max)) });

    this.#onEntry("frequency", (text) => ({ frequency: parseHertz(text, 1e6) }));
    this.#onEntry("gains", (text) => ({ gains: text.split(/[,\s]+/).map((dB) => Number(dB.replace("−", "-"))) }));
    this.#onEntry("bandwidth", (text) => ({ bandwidth: parseHertz(text, 1e3) }));
    this.#onEntry("tune", (text, { settings, band }) => {
      const relative = /^[-+−]/.test(text) || settings.frequency === 0;
      const offset = relative ? parseHertz(text, 1e3) : parseHertz(text, 1e6) - settings.frequency;
      return { offset, bandwidth: settings.bandwidth || band.rate / 20 };
    });
    document.addEventListener("input", () => (this.#touched = performance.now()));
  }

  /** @param {Frame} frame */
  show(frame) {
    const { settings, band, demo = [], noise_removed_db: removed } = (this.#frame = frame);
    const { frequency, gains, offset, bandwidth, paused, recording, position = 0, length } = settings;
    for (const key of BUTTONS) setPressed(button(key), settings[key] ?? false);
    button("recording").disabled = recording === undefined;
    button("recording").title = recording === undefined ? "Start unmix with -o DIR to record the stations" : "";
    button("untune").hidden = bandwidth === 0;
    input("frequency").readOnly = !gains;
    reveal(input("gains").parentElement, gains);
    reveal(input("bandwidth").parentElement, bandwidth);
    reveal(find("#transport", HTMLElement), paused !== undefined);
    for (const element of [input("position"), find("#time", HTMLElement), input("loop").parentElement]) reveal(element, length);
    setText(find("#time", HTMLElement), `${clock(position)} / ${clock(length ?? 0)}`);
    setText(find("#removed", HTMLElement), removed === undefined ? "" : `${decibels(removed)} removed`);
    showCast(demo);

    fill("frequency", frequency ? si(frequency, "Hz", 10) : "unknown");
    fill("gains", gains?.join(", ") ?? "");
    fill("tune", bandwidth ? (frequency ? si(frequency + offset, "Hz", 10) : signed(si(offset, "Hz"))) : "");
    fill("bandwidth", si(bandwidth || band.rate, "Hz"));
    if (performance.now() - this.#touched < GRACE_MS) return;
    for (const key of SWITCHES) input(key).checked = settings[key] ?? false;
    for (const key of CHOICES) if (select(key).value !== settings[key]) select(key).value = settings[key];
    if (!input("position").matches(":active")) Object.assign(input("position"), { max: length ?? 0, value: position });
  }

  /**
   * @param {string} id of a text field
   * @param {(text: string, frame: Frame) => Partial<Settings>} read
   */
  #onEntry(id, read) {
    input(id).onchange = () => {
      const text = input(id).value.trim();
      if (!this.#frame || !text) return;
      const settings = read(text, this.#frame);
      if (Object.values(settings).flat().every(Number.isFinite)) change(settings);
      else refuse(`“${text}” is not a number such as ${id === "gains" ? "30" : "433.92M or 12.5k"}`);
    };
  }
}

/**
 * @param {HTMLElement | null} element
 * @param {unknown} applies
 */
function reveal(element, applies) {
  if (element) element.hidden = !applies;
}

/**
 * Sets a text field, unless the user is in it.
 * @param {string} id
 * @param {string} text
 */
function fill(id, text) {
  if (document.activeElement !== input(id) && input(id).value !== text) input(id).value = text;
}

/** @param {Actor[]} actors of the demo */
function showCast(actors) {
  const cast = find("#cast", HTMLElement);
  if (cast.children.length !== actors.length) cast.replaceChildren(...actors.map(() => stamp("#actor")));
  actors.forEach((actor, k) => {
    const [on, moving] = [".on", ".moving"].map((selector) => find(selector, HTMLButtonElement, cast.children[k]));
    cast.children[k].setAttribute("aria-label", actor.name);
    setText(on, `${actor.name} ${actor.on ? "on" : "off"}`);
    setPressed(on, actor.on);
    setPressed(moving, actor.moving);
    on.onclick = () => command("PUT", "demo", { ...actor, on: !actor.on });
    moving.onclick = () => command("PUT", "demo", { ...actor, moving: !actor.moving });
  });
}
