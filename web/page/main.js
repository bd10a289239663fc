import { Band } from "./band.js";
import { AntennaCard, StationCard } from "./card.js";
import { Controls } from "./controls.js";
import { find } from "./dom.js";
import { Insight } from "./insight.js";
import { connect } from "./link.js";
import { Panel } from "./panel.js";
import { Player } from "./player.js";
import { Strip } from "./strip.js";

/** @import { Station, Trace } from "./frame.js" */

/** How long a station keeps its card after it goes off, so that bursts do not flicker. */
const LINGER_MS = 4000;

const strip = new Strip();
const controls = new Controls();
const band = new Band();
const insight = new Insight();
const player = new Player();
const antennas = new Panel(find("#antennas", HTMLElement), (/** @type {Trace} */ trace) => new AntennaCard(trace, player));
const stations = new Panel(find("#stations", HTMLElement), (/** @type {Station} */ s) => new StationCard(s, player), LINGER_MS);

/** A new take numbers its stations afresh. */
let take = NaN;

connect({
  onFrame(frame) {
    if (frame.take !== take) {
      take = frame.take;
      stations.clear();
      insight.clear();
    }
    const flowing = strip.show(frame);
    controls.show(frame);
    band.show(frame, flowing);
    insight.show(frame, flowing);
    antennas.show(frame.antennas);
    stations.show(frame.stations);
  },
  onLost() {
    strip.showLost();
    take = NaN;
  },
});
