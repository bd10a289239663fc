import { find, setText } from "./dom.js";
import { decode } from "./frame.js";

const RETRY_MS = 1000;
const REFUSAL_MS = 8000;

/** @param {string} path */
export function openSocket(path) {
  const socket = new WebSocket(new URL(path, location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  return socket;
}

/**
 * Keeps a connection to the server. Only the newest frame is handed on, when the browser is about to paint, so a slow
 * or hidden page builds up no backlog.
 * @param {{onFrame: (frame: import("./frame.js").Frame) => void, onLost: () => void}} handlers
 */
export function connect(handlers) {
  const socket = openSocket("frames");
  let paint = 0;
  socket.onmessage = ({ data }) => {
    cancelAnimationFrame(paint);
    paint = requestAnimationFrame(() => handlers.onFrame(decode(data)));
  };
  socket.onclose = () => {
    cancelAnimationFrame(paint);
    handlers.onLost();
    setTimeout(connect, RETRY_MS, handlers);
  };
}

/**
 * Returns the API's answer, or undefined if the server has gone, which the strip says.
 * @param {string} path
 */
export function ask(path) {
  return fetch(`api/${path}`).then((reply) => reply.json()).catch(() => undefined);
}

/**
 * Sends a command, and shows why if it is refused.
 * @param {string} method
 * @param {string} path
 * @param {object} body
 */
export async function command(method, path, body = {}) {
  const reply = fetch(`api/${path}`, { method, body: JSON.stringify(body) });
  refuse(await reply.then((answer) => answer.text(), () => "unmix did not answer"));
}

/** @param {Partial<import("./frame.js").Settings>} settings */
export function change(settings) {
  return command("PATCH", "settings", settings);
}

let hiding = 0;

/** @param {string} why empty if nothing is refused */
export function refuse(why) {
  setText(find("#refusal", HTMLElement), why.trim() && `Not done: ${why.trim()}.`);
  clearTimeout(hiding);
  if (why) hiding = setTimeout(refuse, REFUSAL_MS, "");
}
