// The stepper: the source, the bytecode and the frames before each dispatch. `#step=N` says which.

/** @import { Instruction, Listing, Run, Step } from "./types.js" */

import { readAddress } from "../address.js";
import { button, counted, el, prose, reveal, withTip } from "../dom.js";
import { goLines, introduction, linkTo, numeral, placeOf } from "./parts.js";

/** The frames that are listed, from the innermost out. */
const MOST_FRAMES = 30;

/** @param {HTMLElement} main @param {Run} run */
export function startStepper(main, run) {
  const { steps } = run;
  if (steps.length === 0) {
    const advice = `${run.recorded} was never interpreted. Choose another function with \`-record\`.`;
    return main.append(introduction("No step was recorded", prose(` ${advice}`)));
  }
  const [source, code, state] = ["source", "bytecode", "state"].map((id) =>
    Object.assign(el("div", "scroll"), { id }),
  );
  const [title, counter] = [el("h2", ""), el("output", "")];
  const slider = Object.assign(document.createElement("input"), { type: "range", id: "steps" });
  Object.assign(slider, { min: 1, max: steps.length, ariaLabel: "Step" });
  let [at, shownListing, timer] = [0, -1, 0];

  /** @param {number} wanted */
  const go = (wanted) => {
    at = Math.max(0, Math.min(steps.length - 1, Math.trunc(wanted) || 0));
    const [step, listing] = [steps[at], run.listings[steps[at].listing]];
    if (shownListing !== step.listing) {
      shownListing = step.listing;
      title.replaceChildren(el("b", "", listing.name), placeOf(listing));
      source.replaceChildren(sourceOf(listing));
      code.replaceChildren(bytecodeOf(listing));
    }
    const rows = dispatched(listing, step);
    light(source, "line", new Set(rows.map((row) => row.line)));
    light(code, "offset", new Set(rows.map((row) => row.offset)));
    showForms(code, run, at);
    state.replaceChildren(...stateOf(run, at, go));
    slider.value = String(at + 1);
    counter.textContent = `Step ${numeral(at + 1)} of ${numeral(steps.length)}`;
    // Browsers limit how often the address may change.
    clearTimeout(timer);
    timer = window.setTimeout(() => history.replaceState(null, "", `#step=${at + 1}`), 100);
  };

  /** The nearest step that fits, or the end. @param {number} way @param {(step: Step) => boolean} fits */
  const seek = (way, fits) => {
    let next = at + way;
    while (steps[next] && !fits(steps[next])) next += way;
    go(next);
  };
  /** @type {[key: string, label: string, action: () => void][]} */
  const moves = [
    ["Home", "First", () => go(0)],
    ["p", "Back over calls", () => seek(-1, ({ depth }) => depth <= steps[at].depth)],
    ["ArrowLeft", "Back", () => go(at - 1)],
    ["ArrowRight", "Step", () => go(at + 1)],
    ["n", "Over calls", () => seek(1, ({ depth }) => depth <= steps[at].depth)],
    ["o", "Out", () => seek(1, ({ depth }) => depth < steps[at].depth)],
    ["End", "Last", () => go(steps.length)],
  ];
  const buttons = moves.map(([key, label, action]) => {
    const shown = { ArrowLeft: "←", ArrowRight: "→" }[key] ?? key;
    return button("", action, `${label} `, el("kbd", "", shown));
  });
  addEventListener("keydown", (event) => {
    const move = moves.find(([key]) => key === event.key);
    if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move[2]();
  });
  slider.addEventListener("input", () => go(Number(slider.value) - 1));
  // A click goes to the next time that the line or instruction runs, or else to the first.
  for (const [pane, key] of /** @type {const} */ ([
    [source, "line"],
    [code, "offset"],
  ])) {
    pane.addEventListener("click", ({ target }) => {
      const clicked = target instanceof Element && target.closest(`[data-${key}]`);
      const wanted = clicked ? Number(clicked.getAttribute(`data-${key}`)) : NaN;
      const runsIt = (/** @type {Step} */ step) =>
        step.listing === shownListing &&
        dispatched(run.listings[step.listing], step).some((row) => row[key] === wanted);
      const later = steps.findIndex((step, index) => index > at && runsIt(step));
      const found = later < 0 ? steps.findIndex(runsIt) : later;
      if (found >= 0) go(found);
    });
  }

  const pane = (/** @type {Node} */ heading, /** @type {Node} */ body) =>
    el("section", "pane", heading, body);
  main.append(
    el("div", "stepper", el("span", "moves", ...buttons), slider, counter),
    el("p", "budget", prose(extentOf(run))),
    el(
      "div",
      "views",
      pane(title, source),
      pane(el("h2", "", "Bytecode"), code),
      pane(el("h2", "", "The machine, before this step"), state),
    ),
  );
  const follow = () => go(Number(readAddress().step) - 1);
  addEventListener("popstate", follow);
  follow();
}

/** @param {Run} run */
function extentOf({ recorded, steps, budget, end }) {
  const limit = `${numeral(budget)} (\`-steps\`)`;
  const ending = {
    returned: `It ends when that call does, within its budget of ${limit}.`,
    budget: `It ends at its budget of ${limit}, and the program ran on unrecorded.`,
    exit: `It ends because its goroutine or the program did, within its budget of ${limit}.`,
  }[end ?? "exit"];
  const count = counted(steps.length, "step").replace(/\d+/, numeral(steps.length));
  return `The record has ${count} of one goroutine, from the first call of \`${recorded}\`. ${ending}`;
}

/** The instructions that one dispatch runs. @param {Listing} listing @param {Step} step */
function dispatched({ rows }, step) {
  let [low, high] = [0, rows.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (rows[middle].offset <= step.offset) low = middle;
    else high = middle - 1;
  }
  return rows.slice(low, low + Math.max(1, rows[low].fused));
}

/** @param {HTMLElement} pane @param {string} key @param {Set<number>} chosen */
function light(pane, key, chosen) {
  for (const row of pane.querySelectorAll(".now")) row.classList.remove("now");
  for (const number of chosen)
    pane.querySelector(`[data-${key}="${number}"]`)?.classList.add("now");
  reveal(pane.querySelector(".now"));
}

/** @param {Listing} listing */
function sourceOf({ source, line }) {
  const all = el("div", "lines");
  goLines(source).forEach((text, index) => {
    const row = el("div", "", el("small", "", String(line + index)), text);
    row.dataset.line = String(line + index);
    all.append(row);
  });
  return source ? all : el("p", "hint", "The compiler wrote this function. It has no source.");
}

/** @param {number[]} bytes */
function inHex(bytes) {
  return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join(" ");
}

/** @param {Listing} listing */
function bytecodeOf({ rows }) {
  const all = el("div", "lines");
  let [line, left] = [-1, 0];
  for (const row of rows) {
    const bracket = row.fused > 1 ? "┌" : left > 1 ? "│" : left === 1 ? "└" : " ";
    left = row.fused > 1 ? row.fused - 1 : Math.max(0, left - 1);
    const element = el(
      "div",
      `instruction ${row.line === line ? "" : "first"}`,
      el("small", "", row.line === line ? "" : String(row.line)),
      el("small", "", `${row.is_target ? "» " : ""}${row.offset}`),
      el("code", "bytes", inHex(row.bytes)),
      el("code", "bracket", bracket),
      withTip(el("code", "opcode", row.opcode), row.meaning),
      el("code", "", argumentOf(row)),
    );
    element.dataset.offset = String(row.offset);
    line = row.line;
    all.append(element);
  }
  return all;
}

/** @param {Instruction} row */
function argumentOf({ argument, operand }) {
  return `${argument ?? ""}${operand && ` (${operand})`}`;
}

/**
 * An adaptive instruction rewrites its opcode, so it shows the one that it last ran with.
 * @param {HTMLElement} pane @param {Run} run @param {number} at
 */
function showForms(pane, run, at) {
  const listing = run.listings[run.steps[at].listing];
  /** @type {Map<number, number>} */
  const latest = new Map();
  for (const step of run.steps.slice(0, at + 1))
    if (step.listing === run.steps[at].listing) latest.set(step.offset, step.opcode);
  listing.rows.forEach((row, index) => {
    const [opcode, element] = [latest.get(row.offset), pane.children[0].children[index]];
    const bytes = inHex(opcode === undefined ? row.bytes : row.bytes.with(-2, opcode));
    if (element.children[2].textContent === bytes) return;
    const form = opcode === undefined ? { ...row, name: row.opcode } : run.handlers[opcode];
    element.children[2].textContent = bytes;
    element.children[4].replaceWith(withTip(el("code", "opcode", form.name), form.meaning));
  });
}

/** @param {Run} run @param {number} at @param {(at: number) => void} go */
function stateOf(run, at, go) {
  const [step, listing] = [run.steps[at], run.listings[run.steps[at].listing]];
  const [rows, handler] = [dispatched(listing, step), run.handlers[step.opcode]];
  const explain = (/** @type {Instruction} */ row, /** @type {number} */ index) => {
    const { name, meaning } = index === 0 && handler ? handler : { ...row, name: row.opcode };
    return el("li", "", el("code", "", `${name} ${argumentOf(row)}`.trim()), ` ${meaning}`);
  };
  const events = run.happenings.flatMap(({ step: after, text, topic }, index) => {
    const page = topic === "specialize" ? "sites.html" : `timeline.html#event=${index}`;
    return after === at ? [el("li", "", linkTo(page, text))] : [];
  });
  const before = run.steps.findLast((each, index) => index < at && each.depth <= step.depth);
  const earlier = before?.depth === step.depth && before.listing === step.listing ? before : null;
  const locals = step.locals.map(([slot, value]) => {
    const isNew = earlier && !earlier.locals.some((it) => it[0] === slot && it[1] === value);
    return word(`${slot} ${listing.locals[slot] ?? ""}`.trim(), value, Boolean(isNew));
  });
  const stack = step.stack.map(([label, value], index) =>
    word(label, value, Boolean(earlier) && String(earlier?.stack[index]) !== `${label},${value}`),
  );
  const none = step.is_too_large ? "This frame is too large to record." : null;
  return [
    ...part("next", rows.length > 1 ? "Next, in one dispatch" : "Next", rows.map(explain), ""),
    ...(events.length > 0 ? part("events", "Before the next step", events, "") : []),
    ...part("stack", "Operand stack, top first", stack.reverse(), none ?? "Empty."),
    ...part("locals", "Locals that will be read again", locals, none ?? "None."),
    ...part("frames", "Frames, innermost first", framesOf(run, at, go), ""),
    el("h4", "", "What the processor runs for it"),
    el("pre", "handler", handler?.code.join("\n")),
    el(
      "p",
      "hint",
      prose("`r12` is the top of the stack, `r13` the instruction and `rcx` its argument. "),
      prose("The jump through `handlers` is the dispatch."),
    ),
  ];
}

/** @param {string} id @param {string} heading @param {HTMLElement[]} items @param {string} none */
function part(id, heading, items, none) {
  const list = items.length > 0 ? el("ol", "", ...items) : el("p", "hint", none);
  return [el("h4", "", heading), Object.assign(list, { id })];
}

/** @param {string} label @param {string} value @param {boolean} isNew */
function word(label, value, isNew) {
  return el("li", `word ${isNew ? "new" : ""}`, el("small", "", label), el("code", "", value));
}

/**
 * A caller stands where it was last seen, which is at its call.
 * @param {Run} run @param {number} at @param {(at: number) => void} go
 */
function framesOf({ steps, listings }, at, go) {
  const frames = [];
  let depth = steps[at].depth;
  for (let index = at; index >= 0 && depth >= 0 && frames.length < MOST_FRAMES; index--) {
    const [step, listing] = [steps[index], listings[steps[index].listing]];
    if (step.depth > depth) continue;
    const place = placeOf({
      file: listing.file,
      line: dispatched(listing, step).at(-1)?.line ?? 0,
    });
    const name = button("link", () => go(index), el("code", "", listing.name));
    frames.push(el("li", "", name, " ", el("small", "", place)));
    depth = step.depth - 1;
  }
  return depth < 0 ? frames : [...frames, el("li", "", `and ${depth + 1} more`)];
}
