import { decode } from "./frame.js";

const RETRY_MS = 1000;

/**
 * Keeps a connection to the server. Only the newest frame is handed on, when the browser is about to paint, so a slow
 * or hidden page builds up no backlog.
 * @param {{onFrame: (frame: import("./frame.js").Frame) => void, onLost: () => void}} handlers
 */
export function connect(handlers) {
  const socket = new WebSocket(new URL("frames", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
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
