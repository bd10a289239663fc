import { find } from "./dom.js";
import { connect } from "./link.js";
import { antennaLook, stationLook } from "./look.js";
import { Panel } from "./panel.js";
import { Strip } from "./strip.js";

/** How long a station keeps its card after it goes off, so that bursts do not flicker. */
const LINGER_MS = 4000;

const strip = new Strip();
const antennas = new Panel(find("#antennas", HTMLElement), antennaLook);
const stations = new Panel(find("#stations", HTMLElement), stationLook, LINGER_MS);

/** Where the samples last drawn began: a slow source repeats them from frame to frame. */
let drawn = NaN;

connect({
  onFrame(frame) {
    strip.show(frame);
    const start = frame.points > 0 ? frame.start : NaN;
    if (start === drawn) return;
    drawn = start;
    antennas.show(frame.antennas);
    stations.show(frame.stations);
  },
  onLost() {
    strip.showLost();
    drawn = NaN;
  },
});
