// Moving through time: from rewrite to rewrite, and from pass to pass.

/** @import { Rewrite, Run, Scene } from "./types.js" */

import { NOTHING, change, openPage, openRewrite } from "./address.js";
import { all, button, byId, counted } from "./dom.js";
import { announce } from "./hints.js";

const LATE_PAGES = ["clif", "isel", "regalloc", "finish", "asm"];

/**
 * Shows the next rewrite, or for `direction` -1 the one before. With a selection it is the next
 * rewrite of that, in whichever pass.
 * @param {Scene} scene
 * @param {number} direction
 */
export function stepRewrite(scene, direction) {
  const { model, selection, step, run, address } = scene;
  const limited = ["v", "at", "line", "span"].some((key) => key in address);
  const from = step?.id ?? (direction > 0 ? moment(scene) - 1 : (run?.end ?? moment(scene)));
  const next = nearest(
    limited ? selection.rewrites : model.rewrites,
    ({ id }) => id,
    from,
    direction,
  );
  if (next) openRewrite(next);
  else if (limited && direction > 0 && scene.page !== "asm") openPage("asm", { e: null });
  else announce("No more rewrites that way");
}

/**
 * Selects the next changed row, leaving the whole run on show.
 * @param {Scene} scene
 * @param {number} direction
 */
export function stepChange({ model, run, selection }, direction) {
  const subjects = [
    ...new Set(model.rewrites.slice(run?.first, run?.end ?? 0).map(({ subject }) => subject)),
  ];
  const at = subjects.findIndex((subject) => subject === selection.value);
  const next = subjects.at(at < 0 && direction < 0 ? -1 : (at + direction) % subjects.length);
  if (next) change({ ...NOTHING, v: next.id });
}

/**
 * Opens the next stage, skipping the runs that made none of `rewrites`.
 * @param {Scene} scene
 * @param {Rewrite[]} rewrites
 * @param {number} direction
 */
export function stepPass(scene, rewrites, direction) {
  const runs = new Set(rewrites.filter(({ refused }) => !refused).map(({ run }) => run));
  // Lowering is the last run. The other stages stand before, between and after the runs.
  const lowering = scene.model.runs.length - 1;
  const times = {
    tokens: -3,
    ast: -2,
    ssa: -1,
    final: lowering - 0.5,
    ...Object.fromEntries(LATE_PAGES.map((page, at) => [page, lowering + 1 + at])),
  };
  const stages = Object.entries(times).map(([pass, at]) => ({ pass, at }));
  const from = scene.run?.at ?? stages.find(({ pass }) => pass === scene.page)?.at ?? -0.5;
  const stops = [...stages, ...runs].sort((a, b) => a.at - b.at);
  const next = nearest(stops, ({ at }) => at, from, direction);
  if (next) openPage(next.pass, { run: next.pass in times ? null : next.at, e: null });
  else announce("No more stages that way");
}

/**
 * How many rewrites have been made when this page begins.
 * @param {Pick<Scene, "model" | "page" | "run">} scene
 */
export function moment({ model, page, run }) {
  if (page === "final") return model.optimized;
  return run?.first ?? (LATE_PAGES.includes(page) ? model.rewrites.length : 0);
}

/**
 * @template T
 * @param {T[]} sorted
 * @param {(item: T) => number} key
 * @param {number} from
 * @param {number} direction
 */
function nearest(sorted, key, from, direction) {
  return direction > 0
    ? sorted.find((item) => key(item) > from)
    : sorted.findLast((item) => key(item) < from);
}

/** @param {() => Scene} scene */
export function watchStepper(scene) {
  const slider = /** @type {HTMLInputElement} */ (byId("slider"));
  const goTo = (/** @type {number} */ count) => {
    const { run } = scene();
    if (run) change({ ...NOTHING, run: run.at, e: count > 0 ? run.first + count - 1 : null });
  };
  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  byId("whole").addEventListener("click", () => change({ e: null }));
}

/** @param {Scene} scene @param {Run} run */
export function showStepper({ model, step }, run) {
  const total = run.end - run.first;
  const at = step ? step.id - run.first + 1 : 0;
  Object.assign(byId("slider"), { max: total, value: at, disabled: total === 0 });
  byId("progress").textContent = step
    ? `Step ${at} of ${total}`
    : `The whole run: ${counted(total, "step")}`;
  byId("whole").hidden = !step;
  const rounds = model.runs.filter(
    (each) => each === run || (each.pass === run.pass && each.end > each.first),
  );
  const tabs = rounds.map(({ at, round, first, end }) =>
    button(
      "",
      () => change({ run: at, e: null }),
      `Run ${round} · ${end > first ? end - first : "idle"}`,
    ),
  );
  byId("rounds").replaceChildren(...(rounds.length > 1 ? tabs : []));
  all("button", byId("rounds"))[rounds.indexOf(run)]?.setAttribute("aria-pressed", "true");
}
