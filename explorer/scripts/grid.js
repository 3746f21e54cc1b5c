// The grid of source lines against passes: which pass touched this line, with no click.

/** @import { Body, Model, Place, Rewrite } from "./types.js" */
/** @import { Margin } from "./source.js" */
/** @typedef {{ added: number, removed: number, moved: number, kept: number, first: Rewrite }} Tally */

import { NOTHING, openPage } from "./address.js";
import { button, counted, el, withTip } from "./dom.js";
import { inlineStack, isWork, livesAt } from "./model.js";
import { sign } from "./rows.js";

/**
 * Fills the grid's heading, and returns the cells for each line.
 * @param {HTMLElement} heading
 * @param {Model} model
 * @returns {Margin}
 */
export function drawGrid(heading, model) {
  const rewrites = model.rewrites.slice(0, model.optimized);
  const tallies = tallyLines(rewrites, model.optimized);
  const passes = [...new Set([...tallies.values()].map(({ first }) => first.run.pass))];
  /** @type {Map<string, number>} */
  const left = new Map();
  for (const value of model.values.filter(
    (each) => isWork(each) && livesAt(each, model.optimized),
  )) {
    for (const key of inlineStack(value.place).map(lineKey))
      left.set(key, (left.get(key) ?? 0) + 1);
  }
  const titles = passes.map((pass) => button("", () => openPage(pass), pass));
  const last = withTip(
    button("", () => openPage("final"), "left"),
    "The operations that are left of each line.",
  );
  heading.replaceChildren(...titles, last);
  heading.parentElement?.parentElement?.style.setProperty("--columns", String(passes.length + 1));

  return (body, number) => {
    const line = `${body.id}.${number}`;
    const cells = el("div", "cells");
    const add = (
      /** @type {HTMLElement} */ cell,
      /** @type {string} */ page,
      /** @type {number} */ column,
    ) => {
      cell.style.gridColumn = String(column + 1);
      cell.dataset.pass = page;
      cells.append(cell);
    };
    passes.forEach((pass, column) => {
      const tally = tallies.get(`${line} ${pass}`);
      if (!tally) return;
      const open = () => openPage(pass, { ...NOTHING, line, run: tally.first.run.at });
      add(withTip(button("", open, ...signsOf(tally)), tally.first.text), pass, column);
    });
    const count = left.get(line) ?? 0;
    if (count > 0 || cells.hasChildNodes()) {
      const cell = button("left", () => openPage("final", { ...NOTHING, line }), String(count));
      add(withTip(cell, `${counted(count, "operation")} left`), "final", passes.length);
    }
    return [cells];
  };
}

/** @param {Place} place */
function lineKey({ body, line }) {
  return `${body.id}.${line}`;
}

/**
 * A call's line also counts all that was inlined at it.
 * @param {Rewrite[]} rewrites
 * @param {number} end
 */
function tallyLines(rewrites, end) {
  /** @type {Map<string, Tally>} */
  const tallies = new Map();
  for (const rewrite of rewrites) {
    const count = (
      /** @type {?Place} */ place,
      /** @type {Exclude<keyof Tally, "first">} */ what,
    ) => {
      for (const key of inlineStack(place).map((at) => `${lineKey(at)} ${rewrite.run.pass}`)) {
        const tally = tallies.get(key) ?? {
          added: 0,
          removed: 0,
          moved: 0,
          kept: 0,
          first: rewrite,
        };
        tally[what] += 1;
        tallies.set(key, tally);
      }
    };
    if (rewrite.refused && livesAt(rewrite.subject, end)) count(rewrite.place, "kept");
    const { run } = rewrite;
    for (const value of rewrite.created)
      if (isWork(value) && value.died?.run !== run) count(value.place, "added");
    for (const value of rewrite.removed)
      if (isWork(value) && value.born?.run !== run) count(value.place, "removed");
    for (const value of rewrite.moved.concat(
      rewrite.edited.filter((each) => each === rewrite.subject),
    ))
      if (isWork(value)) count(value.place, "moved");
  }
  return tallies;
}

/** @param {Tally} tally */
function signsOf({ added, removed, moved, kept, first }) {
  const signs = [];
  if (added > 0 && (removed === 0 || first.subject.form.kind === "call"))
    signs.push(sign("+", String(added)));
  else if (added > 0 || (moved > 0 && removed === 0))
    signs.push(sign("~", String(removed || moved)));
  else if (removed > 0) signs.push(sign("-", String(removed)));
  return kept > 0 ? [...signs, sign("!")] : signs;
}
