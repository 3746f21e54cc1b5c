// Starts one page of a run. The explorer's own script follows this one, for tips and links.

import { loaded } from "../address.js";
import { byId } from "../dom.js";
import { startRace } from "./race.js";
import { startSites } from "./sites.js";
import { startStepper } from "./stepper.js";
import { startTimeline } from "./timeline.js";

const STARTS = {
  stepper: startStepper,
  sites: startSites,
  timeline: startTimeline,
  race: startRace,
};

const [record, compiled] = ["record", "compiled"].map((field) => Reflect.get(loaded(), field));
Reflect.get(STARTS, document.body.dataset.page ?? "")(byId("run"), record, compiled);
