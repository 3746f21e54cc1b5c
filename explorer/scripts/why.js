// The explanation of the selection: each rewrite with its rule, its proof and its causes.

/** @import { Model, Rewrite, Scene, Value } from "./types.js" */

import { NOTHING, openPage, openRewrite, selectPlace, selectValue, visit } from "./address.js";
import { button, counted, el, fileUnder, prose, withTip } from "./dom.js";
import { drawFixes } from "./fixes.js";
import { drawHistory } from "./history.js";
import { lineName, signOf } from "./model.js";
import { markClass, sign } from "./rows.js";

const MOST_CARDS = 25;
const OPEN_CARDS = 3;
const LONGEST_CHAIN = 5;

/** @param {HTMLElement} pane @param {Scene} scene */
export function drawWhy(pane, scene) {
  const { model, selection, step, run } = scene;
  const chosen = selection.values.size > 0 || selection.line;
  const fallback = run
    ? model.rewrites.slice(run.first, Math.min(run.end, run.first + OPEN_CARDS))
    : [];
  const groups = groupRewrites(chosen ? rank(scene) : fallback);
  const cards = groups
    .slice(0, MOST_CARDS)
    .map((group, at) => drawCard(scene, group, at < OPEN_CARDS));
  if (step) cards.unshift(drawCard(scene, [step], true));
  const more = groups.length - MOST_CARDS;
  const quiet = chosen
    ? "No pass changed what this computes, or gave a reason for leaving it."
    : "";
  const invitation =
    "Click an expression, a line number or an instruction to see what became of it, and why.";
  const parts = [
    drawSubject(scene),
    !chosen && scene.page === "index" && drawGlance(model),
    drawMerge(scene),
    ...selection.places.flatMap((place) => drawFixes(scene, place)),
    ...cards,
    more > 0 && el("p", "hint", `And ${counted(more, "other")}. Select less to see them.`),
    (!chosen || cards.length === 0) && el("p", "hint", quiet || invitation),
    chosen && drawHistory(scene),
  ];
  // Scrolling afterwards would force a layout.
  pane.scrollTop = 0;
  pane.replaceChildren(el("div", "", ...parts));
}

/**
 * This page's pass comes first, then what is about the selected expression itself.
 * @param {Scene} scene
 */
function rank({ selection, page, step }) {
  const weight = (/** @type {Rewrite} */ { run, place, subject }) => {
    const own = place !== null && selection.places.includes(place);
    const notable = subject.form.kind === "check" || subject.form.kind === "call";
    return (run.pass === page ? 8 : 0) + (own ? 2 : 0) + (own && notable ? 1 : 0);
  };
  const others = selection.rewrites.filter(
    (rewrite) => rewrite !== step && (rewrite.run.pass === page || !isTidying(rewrite)),
  );
  return others.sort((a, b) => weight(b) - weight(a));
}

/**
 * Whether a rewrite is about something that the programmer did not write.
 * @param {Rewrite} rewrite
 */
function isTidying({ run, subject: { form, born } }) {
  const isLeftover = born && born.run.role !== "inlines" && run.cleansUp;
  return isLeftover || run.role === "lowers" || ["constant", "plumbing"].includes(form.kind);
}

/**
 * Puts together the rewrites that say the same.
 * @param {Rewrite[]} rewrites
 */
function groupRewrites(rewrites) {
  /** @type {Map<string, Rewrite[]>} */
  const groups = new Map();
  for (const rewrite of rewrites) fileUnder(groups, `${rewrite.run.pass} ${rewrite.text}`, rewrite);
  return [...groups.values()];
}

/**
 * The function before the passes, after them, and as machine code.
 * @param {Model} model
 */
function drawGlance({ raw }) {
  const stage = (/** @type {string} */ page) => [
    button("chip", () => openPage(page), page),
    prose(raw.pages[page][1]),
  ];
  return el("div", "glance", ...["ssa", "final", "asm"].flatMap(stage));
}

/** @param {Scene} scene */
function drawSubject({ selection: { line, places, value } }) {
  if (line)
    return el(
      "h3",
      "subject",
      `Line ${line.number}`,
      line.body.call && ` of ${line.body.unit.name}`,
    );
  const [place] = places;
  if (!place) return value && el("h3", "subject", el("code", "", value.label));
  const text = place.body.unit.text.slice(place.lo, place.hi).split("\n")[0];
  const callees = place.inlined.map(({ unit }) => unit).filter(({ page }) => page);
  const own = callees.map(({ name, page }) =>
    button("link", () => visit(page ?? ""), `history of ${name}`),
  );
  return el("h3", "subject", el("code", "", text), el("small", "", lineName(place)), ...own);
}

/** @param {Scene} scene @param {Rewrite[]} group @param {boolean} open */
function drawCard({ model, step }, group, open) {
  const [rewrite] = group;
  const mark = signOf(rewrite);
  const count = group.length > 1 && el("small", "", `×${group.length}`);
  const title = el("summary", "", sign(mark), el("span", "", prose(rewrite.text), count));
  const card = el("details", `card ${markClass(mark)} ${rewrite === step ? "current" : ""}`, title);
  card.toggleAttribute("open", open);
  const rule =
    rewrite.rule && withTip(el("code", "rule", rewrite.rule), "The name of the rule or decision.");
  const where = rewrite.place && lineName(rewrite.place);
  card.append(el("p", "credit", passLink(rewrite), rule, el("small", "", where)));
  if (rewrite.notes.length > 0) {
    const notes = rewrite.notes.map(({ text, value }) =>
      el("li", "", prose(text), " ", value && valueLink(value)),
    );
    card.append(el("ol", "notes", ...notes));
  }
  const causes = causesOf(rewrite).map((cause) =>
    el("li", "", prose(cause.text), " ", passLink(cause)),
  );
  if (causes.length > 0)
    card.append(
      el("h4", "", rewrite.refused ? "What came before" : "Made possible by"),
      el("ul", "causes", ...causes),
    );
  const isAbout = (/** @type {Model["raw"]["opinions"][0]} */ [place, kind]) =>
    place === rewrite.place?.id && kind === rewrite.subject.form.kind;
  const opinion = model.raw.opinions.find(isAbout);
  if (opinion) card.append(el("p", "opinion", el("b", "", "go build"), " ", opinion[2]));
  return card;
}

/** @param {Rewrite} rewrite */
function passLink(rewrite) {
  const link = button("chip", () => openRewrite(rewrite), rewrite.run.pass);
  return withTip(link, "Shows this one rewrite of phiscope's.");
}

/** @param {Value} value */
function valueLink(value) {
  const { place } = value;
  return button(
    "link",
    () => (place ? selectPlace(place) : selectValue(value)),
    place ? lineName(place) : value.label,
  );
}

/**
 * The earlier rewrites that a rewrite rests on, nearest first: those that made or removed its
 * causes, and the one that made its subject.
 * @param {Rewrite} rewrite
 */
function causesOf(rewrite) {
  const chain = new Set([rewrite]);
  for (const link of chain) {
    const isEarlier = (/** @type {?Rewrite} */ other) => other !== null && other.id < link.id;
    const fates = link.causes.map(({ born, died }) => [died, born].find(isEarlier));
    for (const cause of [...fates, link.subject.born]) if (cause) chain.add(cause);
  }
  const distinct = groupRewrites([...chain].slice(1)).map(([first]) => first);
  // The root of a long chain says more than its middle.
  return distinct.filter((_, at) => at < LONGEST_CHAIN - 1 || at === distinct.length - 1);
}

/**
 * Says where the work of a selected expression went, if it became part of other work.
 * @param {Scene} scene
 */
function drawMerge({ selection: { places, value } }) {
  const own = value ? [value] : places.flatMap((place) => place.values);
  const { heir, rewrite } = own.find(({ merge }) => merge)?.merge ?? {};
  if (!heir || !rewrite) return null;
  const link = button(
    "link",
    () => openRewrite(rewrite, { ...NOTHING, v: heir.id }),
    `what ${rewrite.run.pass} made`,
  );
  return el("p", "merge", "Merged into ", link, heir.place && ` on ${lineName(heir.place)}`, ".");
}
