// One search over the rewrites of all passes, the lines, the variables and the operations.

/** @import { Model } from "./types.js" */
/** @typedef {{ kind: string, text: string, where: string, words: string, go: () => void }} Entry */

import { NOTHING, change, openPage, openRewrite, selectValue } from "./address.js";
import { all, button, byId, el, prose, remembered, reveal } from "./dom.js";
import { lineName } from "./model.js";

const MOST_RESULTS = 40;

const entriesOf = remembered((/** @type {Model} */ model) => {
  /** @type {Entry[]} */
  const entries = [];
  /**
   * @param {string} kind
   * @param {string} text
   * @param {string} where
   * @param {string} more
   * @param {() => void} go
   */
  const add = (kind, text, where, more, go) =>
    entries.push({
      kind,
      text,
      where,
      words: `${kind} ${text} ${where} ${more}`.toLowerCase(),
      go,
    });
  const addRewrites = (/** @type {Model["rewrites"]} */ rewrites) => {
    for (const rewrite of rewrites) {
      const where = rewrite.place ? lineName(rewrite.place) : "";
      add(rewrite.run.pass, rewrite.text, where, rewrite.rule, () => openRewrite(rewrite, NOTHING));
    }
  };
  const variables = new Map(model.values.toReversed().map((value) => [value.variable, value]));
  variables.delete("");
  for (const [name, value] of variables)
    add("variable", `\`${name}\``, "", "", () => selectValue(value));
  addRewrites(model.rewrites.slice(0, model.optimized));
  const { unit } = model.bodies[0];
  unit.text.split("\n").forEach((text, at) => {
    const go = () => change({ ...NOTHING, line: `0.${unit.line + at}` });
    if (text.trim())
      add("source", `\`${text.trim().replaceAll("`", "'")}\``, `line ${unit.line + at}`, "", go);
  });
  for (const { id, label, form, place, born } of model.values.filter(({ place }) => place)) {
    const go = () =>
      openPage(born?.run.pass ?? "ssa", { ...NOTHING, v: id, run: born?.run.at ?? null });
    add("operation", `\`${label} = ${form.name}\``, place ? lineName(place) : "", `v${id}`, go);
  }
  addRewrites(model.rewrites.slice(model.optimized));
  return entries;
});

/** @param {() => Model} model */
export function watchSearch(model) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("search"));
  const input = /** @type {HTMLInputElement} */ (byId("query"));
  const results = byId("results");
  input.addEventListener("input", () => {
    const terms = input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const found =
      terms.length > 0
        ? entriesOf(model()).filter(({ words }) => terms.every((term) => words.includes(term)))
        : [];
    const items = found.slice(0, MOST_RESULTS).map(({ kind, text, where, go }) => {
      const pick = () => {
        dialog.close();
        go();
      };
      return button("item", pick, el("span", "chip", kind), prose(text), el("small", "", where));
    });
    items[0]?.classList.add("current");
    results.replaceChildren(
      ...(terms.length > 0 && found.length === 0 ? [el("p", "hint", "Nothing matches.")] : items),
    );
  });
  input.addEventListener("keydown", (event) => {
    const items = all(".item", results);
    const at = items.findIndex((item) => item.matches(".current"));
    const move = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (move === undefined || at < 0) return;
    event.preventDefault();
    if (move === 0) return items[at].click();
    const next = items.at((at + move) % items.length);
    items[at].classList.remove("current");
    next?.classList.add("current");
    reveal(next);
  });
}
