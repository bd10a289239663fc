import { find } from "./dom.js";
import { openSocket } from "./link.js";

const RATE = 48000;
const RETRY_MS = 1000;

/** Sound begins this many seconds after it comes, to ride out its unevenness, and is skipped if it falls further behind. */
const [CUSHION, LATEST] = [0.25, 1.2];

/** Plays one station or antenna at a time. */
export class Player {
  /** What is heard, such as "station=2"; empty for nothing. */
  subject = "";
  #choice = find("#sound", HTMLSelectElement);
  #suited = "am";
  #next = 0;
  /** @type {AudioContext | undefined} */
  #context;
  /** @type {WebSocket | undefined} */
  #socket;

  constructor() {
    this.#choice.onchange = () => this.#connect();
  }

  /**
   * @param {string} subject
   * @param {string} [suited] the mode for it. An antenna keeps the last station's, so that the two compare.
   */
  toggle(subject, suited = this.#suited) {
    this.subject = subject === this.subject ? "" : subject;
    this.#suited = suited;
    this.#connect();
  }

  #connect() {
    // A browser reports an error for a socket that is closed before it has opened.
    const old = this.#socket;
    if (old?.readyState === WebSocket.CONNECTING) old.onopen = () => old.close();
    else old?.close();
    this.#context?.close();
    this.#socket = this.#context = undefined;
    if (!this.subject) return;

    const context = (this.#context = new AudioContext({ sampleRate: RATE }));
    const socket = (this.#socket = openSocket(`audio?${this.subject}&mode=${this.#choice.value || this.#suited}`));
    this.#next = 0;
    socket.onmessage = ({ data }) => socket === this.#socket && this.#play(context, new Int16Array(data));
    socket.onclose = () => setTimeout(() => socket === this.#socket && this.#connect(), RETRY_MS);
  }

  /**
   * @param {AudioContext} context
   * @param {Int16Array} pcm
   */
  #play(context, pcm) {
    if (this.#next <= context.currentTime) this.#next = Math.ceil((context.currentTime + CUSHION) * RATE) / RATE;
    if (this.#next > context.currentTime + LATEST) return;
    const buffer = context.createBuffer(1, pcm.length, RATE);
    buffer.copyToChannel(Float32Array.from(pcm, (v) => v / 32768), 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(context.destination);
    source.start(this.#next);
    this.#next += buffer.duration;
  }
}
