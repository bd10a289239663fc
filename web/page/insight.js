import { find, make } from "./dom.js";
import { decibels } from "./format.js";
import { History } from "./history.js";
import { ask } from "./link.js";
import { css, GREY, stationColour } from "./look.js";

/**
 * @typedef {object} Diagnostics
 * @property {number[]} eigenvalues_db
 * @property {number} [objective]
 * @property {{kind: string, residual: number, positive_definite: boolean}} [certificate]
 * @property {{id: number, nonlinearity: string, index: number, stable: boolean}[]} stability
 */

const EVERY_MS = 500;

/** The residual under which the weights count as stationary, on so few samples. */
const STATIONARY = 0.05;

/** The fold-away panel on the separator. The server examines it only while this is open. */
export class Insight {
  #panel = find("#insight", HTMLDetailsElement);
  #sinr = new History(find("#sinr-history", HTMLElement));
  #objective = new History(find("#objective-history", HTMLElement));
  #shown = -Infinity;
  #asking = false;

  /**
   * @param {import("./frame.js").Frame} frame
   * @param {boolean} flowing
   */
  async show({ stations }, flowing) {
    if (performance.now() - this.#shown < EVERY_MS) return;
    this.#shown = performance.now();
    if (flowing) this.#sinr.add(stations.map(({ id, sinr }) => ({ label: String(id), colour: css(stationColour(id)), value: sinr })));
    if (!this.#panel.open || this.#asking) return;
    this.#asking = true;
    await listMethods();
    /** @type {Diagnostics | undefined} */
    const found = await ask("diagnostics");
    this.#asking = false;
    if (!found) return;
    if (flowing && found.objective !== undefined) this.#objective.add([{ label: "objective", colour: css(GREY), value: found.objective }]);
    this.#sinr.draw();
    this.#objective.draw();
    showEigenvalues(found.eigenvalues_db);
    showCertificate(found);
  }

  clear() {
    this.#sinr.clear();
    this.#objective.clear();
  }
}

async function listMethods() {
  if (find("#contrast", HTMLSelectElement).length > 0) return;
  /** @type {Record<string, string[]>} */
  const methods = (await ask("methods")) ?? {};
  for (const [part, names] of Object.entries(methods)) find(`#${part}`, HTMLSelectElement).append(...names.map((name) => new Option(name)));
}

/** @param {number[]} all dB, largest first */
function showEigenvalues(all) {
  const [top, bottom] = [all[0] + 8, Math.max(all[all.length - 1], all[0] - 100) - 8];
  const bar = (/** @type {number} */ dB) => {
    const label = decibels(dB).replace(" dB", "");
    return Object.assign(make("li", all.length > 10 ? "" : label, { "--height": `${(100 * Math.max(dB - bottom, 0)) / (top - bottom)}%` }), { title: label });
  };
  find("#eigenvalues", HTMLElement).replaceChildren(...all.map(bar));
}

/** @param {Diagnostics} found */
function showCertificate({ certificate: c, stability }) {
  const rows = c
    ? [
        ["Residual", `${c.residual.toFixed(3)}, ${c.residual < STATIONARY ? "stationary" : "not stationary"}`],
        ["Point", c.kind],
        ["Fixed point", c.positive_definite ? "stays here" : "may leave"],
      ]
    : [["None", "it takes a station and two antennas, and no scan"]];
  for (const { id, nonlinearity, index, stable } of stability) {
    rows.push([`Station ${id}`, stable ? `index ${index >= 100 ? "over 100" : index.toFixed(1)} under ${nonlinearity}` : "no stable nonlinearity"]);
  }
  find("#certificate", HTMLElement).replaceChildren(...rows.flatMap(([term, text]) => [make("dt", term), make("dd", text)]));
}
