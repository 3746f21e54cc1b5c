// The timeline: a lane for each function, and the compilations and deoptimizations in words.
// `#event=N` opens one.

/** @import { Happening, Run, Wager } from "./types.js" */

import { readAddress } from "../address.js";
import { counted, el, fileUnder, prose } from "../dom.js";
import { callsOf, lane, timeAxis } from "./lanes.js";
import { duration, folded, goLines, introduction, linkTo, placeOf, tableOf } from "./parts.js";

/** @typedef {Record<number, string>} Pages Of the passes, by the number of a compilation. */

/** @param {HTMLElement} main @param {Run} run @param {Pages} pages */
export function startTimeline(main, run, pages) {
  /** @type {Map<string, number[]>} */
  const events = new Map(Object.keys(run.calls).map((name) => [name, []]));
  run.happenings.forEach((it, index) => {
    if (it.detail.kind !== "site") fileUnder(events, it.function, index);
  });
  const isOwn = (/** @type {string} */ name) =>
    callsOf(run, name).length > 0 || run.happenings[events.get(name)?.[0] ?? -1]?.is_watched;
  const names = [...events.keys()];
  const [own, others] = [names.filter(isOwn), names.filter((name) => !isOwn(name))];
  const section = (/** @type {string[]} */ chosen) => {
    const lanes = el("div", "lanes", el("span", ""), timeAxis(run));
    for (const name of chosen)
      lanes.append(laneTitle(run, name), lane(run, name, events.get(name) ?? []));
    const indices = chosen.flatMap((name) => events.get(name) ?? []).sort((a, b) => a - b);
    return indices.length > 0 ? [lanes, eventTable(run, indices)] : [lanes];
  };
  const opened = Object.assign(el("section", "opened"), { id: "event", ariaLive: "polite" });
  const count = (/** @type {(it: Happening) => boolean} */ fits) =>
    run.happenings.filter(fits).length;
  const compilations = count(({ detail }) => detail.kind === "compiled");
  const discards = count(({ detail }) => detail.kind === "rebuilt" && detail.discards);
  main.append(
    introduction(
      run.compiles
        ? `${counted(compilations, "compilation")} and ${counted(discards, "deoptimization")}`
        : "Everything was interpreted",
      `The last event came ${duration(1000 * run.microseconds)} after the start, not counting the time taken to record steps. `,
      !run.compiles && prose("Under `-engine=jit`, what is hot would be compiled. "),
      run.failure && `The program ended with ${run.failure}. `,
      run.dropped > 0 && `The last ${run.dropped} events were not kept.`,
    ),
    legendOf(run),
  );
  const [lanes, ...rest] = section(own);
  main.append(own.length > 0 ? lanes : "", opened, ...rest);
  const more = `${counted(others.length, "other function")} with events`;
  if (others.length > 0) main.append(folded(more, () => section(others)));

  const follow = () => {
    const index = causeOf(run, Number(readAddress().event));
    opened.hidden = !run.happenings[index];
    if (opened.hidden) return;
    opened.replaceChildren(...eventCard(run, index, pages).filter((part) => part !== null));
    opened.scrollIntoView({ block: "nearest" });
  };
  addEventListener("popstate", follow);
  follow();
}

/**
 * The rebuilding of a caller's frame is shown with the failure of the guard that led to it.
 * @param {Run} run
 * @param {number} index
 */
function causeOf({ happenings }, index) {
  const later = happenings[index]?.detail;
  if (later?.kind !== "rebuilt" || later.guard) return index;
  const isCause = (/** @type {Happening} */ { detail }) =>
    detail.kind === "rebuilt" && detail.exit === later.exit && Boolean(detail.guard);
  const cause = happenings.slice(0, index).map(isCause).lastIndexOf(true);
  return cause < 0 ? index : cause;
}

/** @param {Run} run */
function legendOf(run) {
  const key = (
    /** @type {string} */ kind,
    /** @type {string} */ sign,
    /** @type {string} */ text,
  ) => el("span", "key", el("b", kind, sign), ` ${text}`);
  const keys = [
    key("interpreted", "■", "interpreted"),
    key("compiled", "■", "compiled"),
    key("both", "■", "a loop is compiled"),
    key("opt", "▼", "compilation"),
    key("deopt", "✖", "deoptimization"),
  ];
  const method = run.is_timed
    ? "A band is the tier that a call would start in. A dot is one call, from entry to return, with its callees and some tens of nanoseconds for the clock. " +
      "The first calls in each tier are timed, and then ever fewer. Calls that were inlined, or made while steps were recorded, are not."
    : "No call was timed.";
  return el("div", "", el("p", "", ...(run.compiles ? keys : [])), el("p", "", method));
}

/** Its name, and the median time of a call in each tier. @param {Run} run @param {string} name */
function laneTitle(run, name) {
  const labels = { interpreted: "interpreted", compiled: "compiled", both: "partly compiled" };
  const medians = Object.entries(labels).map(([tier, label]) => {
    const calls = callsOf(run, name).filter((call) => call.tier === tier);
    const times = calls.map((call) => call.nanoseconds).sort((a, b) => a - b);
    const sample = times.length > 1 ? `median of ${times.length}` : "one call";
    const text = `${duration(times[times.length >> 1])} ${label} (${sample})`;
    return times.length > 0 && el("small", "", text);
  });
  return el("div", "who", el("code", "", name), ...medians);
}

/** @param {Run} run @param {number[]} indices */
function eventTable(run, indices) {
  const row = (/** @type {number} */ index) => {
    const happening = run.happenings[index];
    const { microseconds, detail, text } = happening;
    const opens = detail.kind === "compiled" || detail.kind === "rebuilt";
    const what = opens ? linkTo(`#event=${index}`, text) : text;
    return [duration(1000 * microseconds), placeOf(happening), what];
  };
  return tableOf(["When", "Where", "What happened"], indices.map(row));
}

/** @param {Wager} wager @param {string} [page] */
function wagerLink({ text, value }, page) {
  return page ? linkTo(`${page}#v=${value}`, `${text} ›`) : el("span", "", text);
}

/** @param {Run} run @param {number} index @param {Pages} pages @returns {(?HTMLElement)[]} */
function eventCard(run, index, pages) {
  const happening = run.happenings[index];
  const { detail, text, source } = happening;
  const heading = (/** @type {string} */ title) => [
    el("h2", "", title, " ", el("small", "", placeOf(happening))),
    el("pre", "", ...goLines(source)),
    el("p", "", `${text}.`),
  ];
  if (detail.kind === "compiled") {
    const page = pages[detail.number];
    const bets = detail.guards.map((wager) => el("li", "", wagerLink(wager, page)));
    return [
      ...heading(`Compilation ${detail.number}`),
      bets.length > 0 ? el("h4", "", "Its guards test that") : null,
      el("ul", "guards", ...bets),
      page
        ? el("p", "passes", linkTo(page, "What each pass did ›"))
        : el("p", "", "Only the explored functions have pages for their passes."),
    ];
  }
  if (detail.kind !== "rebuilt") return heading("Event");
  const frames = rebuiltWith(run, index).flatMap((frame) =>
    frame.detail.kind !== "rebuilt"
      ? []
      : el(
          "div",
          "rebuilt",
          el("h4", "", `Rebuilt: ${frame.function}, at ${placeOf(frame)}`),
          tableOf(["Word", "Value"], frame.detail.words),
        ),
  );
  const { guard, met, compilation } = detail;
  const made = run.happenings.findIndex(
    (it) => it.detail.kind === "compiled" && it.detail.number === compilation,
  );
  return [
    ...heading(happening.topic === "deopt" ? "Deoptimization" : "Back to the interpreter"),
    guard && el("p", "guards", "The guard tested that ", wagerLink(guard, pages[compilation])),
    met ? el("p", "met", "It met ", el("code", "", met), ".") : null,
    el(
      "p",
      "",
      "The code was that of ",
      linkTo(`#event=${made}`, `compilation ${compilation}`),
      ".",
    ),
    el("div", "frames", ...frames),
  ];
}

/**
 * A frame, and those of the callers that it was inlined in. Each is rebuilt when the last returns.
 * @param {Run} run
 * @param {number} index
 */
function rebuiltWith({ happenings }, index) {
  const frames = [happenings[index]];
  const first = happenings[index].detail;
  for (const later of happenings.slice(index + 1)) {
    const last = frames[frames.length - 1].detail;
    if (first.kind !== "rebuilt" || last.kind !== "rebuilt" || last.callers === 0) break;
    const { detail } = later;
    if (
      detail.kind === "rebuilt" &&
      detail.exit === first.exit &&
      detail.callers === last.callers - 1
    )
      frames.push(later);
  }
  return frames;
}
