// The timeline's picture: for each function its tier, its events, and the calls that were timed.

/** @import { Call, Happening, Run } from "./types.js" */

import { duration, shape } from "./parts.js";

const [WIDTH, MARGIN] = [1000, 12];

/** From the top of a lane: the marks of events, the band of tiers, and the calls. */
const [MARKS, BAND, CALLS, BOTTOM] = [9, 19, 42, 92];

/** @param {Run} run @param {number} microseconds */
function across(run, microseconds) {
  return MARGIN + ((WIDTH - 2 * MARGIN) * microseconds) / Math.max(1, run.microseconds);
}

/** @param {Run} run */
export function timeAxis(run) {
  const labels = [0, 1, 2, 3, 4].map((quarter) => {
    const time = (run.microseconds * quarter) / 4;
    const anchor = ["start", "middle", "middle", "middle", "end"][quarter];
    const place = { x: across(run, time), y: 13, "text-anchor": anchor };
    return shape("text", place, time > 0 ? duration(1000 * time) : "start");
  });
  return shape("svg", { viewBox: `0 0 ${WIDTH} 18`, class: "plot" }, ...labels);
}

/**
 * The times for which the function, or one of its loops, had compiled code.
 * @param {Run} run
 * @param {Happening[]} own
 */
function compiledSpans(run, own) {
  return own.flatMap(({ detail, microseconds }) => {
    if (detail.kind !== "installed") return [];
    const discard = run.happenings.find(
      ({ detail: it }) =>
        it.kind === "rebuilt" && it.discards && it.compilation === detail.compilation,
    );
    const to = discard?.microseconds ?? run.microseconds;
    return [{ from: microseconds, to, isLoop: detail.is_loop }];
  });
}

/**
 * @param {Run} run
 * @param {string} name
 * @param {number[]} events The indices of its happenings.
 */
export function lane(run, name, events) {
  const calls = callsOf(run, name);
  const height = calls.length > 0 ? BOTTOM + 6 : CALLS - 4;
  const picture = shape("svg", { viewBox: `0 0 ${WIDTH} ${height}`, class: "plot" });
  /** @param {string} tier @param {number} from @param {number} to */
  const band = (tier, from, to) => {
    const [x, width] = [across(run, from), Math.max(1, across(run, to) - across(run, from))];
    picture.append(shape("rect", { class: tier, x, width, y: BAND, height: 15 }));
    const label = { interpreted: "", compiled: "compiled", both: "loop compiled" }[tier] ?? "";
    if (width > 90)
      picture.append(shape("text", { class: "in", x: x + 10, y: BAND + 11.5 }, label));
  };
  band("interpreted", 0, run.microseconds);
  const own = events.map((index) => run.happenings[index]);
  const spans = compiledSpans(run, own).sort((a, b) => Number(b.isLoop) - Number(a.isLoop));
  for (const { from, to, isLoop } of spans) band(isLoop ? "both" : "compiled", from, to);
  for (const index of events) {
    const { detail, topic, microseconds, text } = run.happenings[index];
    const sign = detail.kind === "compiled" ? "▼" : topic === "deopt" ? "✖" : "";
    const place = { x: across(run, microseconds), y: MARKS + 6, "text-anchor": "middle" };
    const link = { href: `#event=${index}`, class: `mark ${topic}`, "aria-label": text };
    if (sign)
      picture.append(shape("a", link, shape("title", {}, text), shape("text", place, sign)));
  }
  if (calls.length > 0) picture.append(...dots(run, calls));
  return picture;
}

/** @param {Run} run @param {string} name */
export function callsOf(run, name) {
  return Object.hasOwn(run.calls, name) ? run.calls[name] : [];
}

/** The height of each is the logarithm of its time. @param {Run} run @param {Call[]} calls */
function dots(run, calls) {
  const power = (/** @type {Call} */ call) => Math.log10(Math.max(1, call.nanoseconds));
  const low = Math.floor(Math.min(...calls.map(power)));
  const high = Math.max(low + 1, Math.ceil(Math.max(...calls.map(power))));
  const up = (/** @type {number} */ it) => BOTTOM - ((BOTTOM - CALLS) * (it - low)) / (high - low);
  const rules = [low, high].flatMap((it) => [
    shape("line", { x1: MARGIN, x2: WIDTH - MARGIN, y1: up(it), y2: up(it) }),
    shape(
      "text",
      { x: WIDTH - MARGIN, y: up(it) + (it === low ? -3 : 11), "text-anchor": "end" },
      duration(10 ** it),
    ),
  ]);
  const dot = (/** @type {Call} */ call) => {
    const place = { cx: across(run, call.microseconds), cy: up(power(call)), r: 2.5 };
    const tip = shape("title", {}, `${duration(call.nanoseconds)}, ${call.tier}`);
    return shape("circle", { class: call.tier, ...place }, tip);
  };
  return [...rules, ...calls.map(dot)];
}
