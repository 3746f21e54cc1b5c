// The tour's chart: total time against the amount of work, for each engine.

/** @import { Race } from "./types.js" */

import { el } from "../dom.js";
import { duration, goLines, introduction, numeral, shape, tableOf } from "./parts.js";

const PLOT = { left: 70, right: 900, top: 15, bottom: 380 };

/** @param {HTMLElement} main @param {Race} race */
export function startRace(main, race) {
  const totals = race.lines.map(({ seconds }) =>
    seconds.map(([building, running]) => building + running),
  );
  const crossings = [
    [1, 0],
    [1, 2],
    [2, 0],
  ].map(([a, b]) => ({ a, b, at: crossing(race.turns, totals[a], totals[b]) }));
  const end = race.turns.length - 1;
  const sentences = crossings.map(({ a, b, at }) => {
    const [first, last] = totals[a][end] < totals[b][end] ? [a, b] : [b, a];
    const [winner, loser] = [first, last].map((line) => el("code", "", race.lines[line].engine));
    const when = at
      ? `from about ${numeral(Number(at.turns.toPrecision(1)))} turns on`
      : "at every amount that was measured";
    return el("li", "", winner, " ends before ", loser, ` ${when}.`);
  });
  const rows = race.turns.map((turns, index) => [
    numeral(turns),
    ...race.lines.map(({ seconds }) => seconds[index].map((it) => duration(1e9 * it)).join(" + ")),
  ]);
  const points = crossings.flatMap(({ at }) => at ?? []);
  main.append(
    introduction(
      "Total time, against the amount of work",
      `From the source text to the program's end, with no build cache, on the machine that wrote this tour. Each point is the fastest of ${race.rounds} runs, `,
      "so lines that lie close may cross by chance. A ring marks the last crossing of two lines. Both scales are logarithmic.",
    ),
    chartOf(race, totals, points),
    el("ul", "crossings", ...sentences),
    el("h2", "", "Building + running"),
    tableOf(["Turns", ...race.lines.map(({ engine }) => engine)], rows),
    el("h2", "", "The program"),
    el("pre", "program", ...goLines(race.source).flatMap((line) => [line, "\n"])),
  );
}

/**
 * The last point at which two lines cross, as they are drawn.
 * @param {number[]} turns @param {number[]} a @param {number[]} b
 */
function crossing(turns, a, b) {
  const gaps = a.map((time, index) => Math.log(time / b[index]));
  const at = gaps.findLastIndex((gap, index) => gap * gaps[index + 1] < 0);
  if (at < 0) return null;
  const share = gaps[at] / (gaps[at] - gaps[at + 1]);
  const between = (/** @type {number[]} */ all) => all[at] * (all[at + 1] / all[at]) ** share;
  return { turns: between(turns), seconds: between(a) };
}

/** @param {Race} race @param {number[][]} totals @param {{ turns: number, seconds: number }[]} rings */
function chartOf({ turns, lines }, totals, rings) {
  const { left, right, top, bottom } = PLOT;
  const low = Math.floor(Math.log10(Math.min(...totals.flat())));
  const high = Math.ceil(Math.log10(Math.max(...totals.flat())));
  const span = Math.log(Math.max(...turns) / turns[0]);
  const x = (/** @type {number} */ it) => left + ((right - left) * Math.log(it / turns[0])) / span;
  const y = (/** @type {number} */ it) =>
    bottom - ((bottom - top) * (Math.log10(it) - low)) / (high - low);
  const label = "Total time against turns of the loop. The table below has the figures.";
  const chart = shape("svg", {
    viewBox: "0 0 1000 425",
    class: "plot race",
    role: "img",
    "aria-label": label,
  });
  for (let power = low; power <= high; power++) {
    const height = y(10 ** power);
    chart.append(
      shape("line", { x1: left, x2: right, y1: height, y2: height }),
      shape(
        "text",
        { x: left - 8, y: height + 4, "text-anchor": "end" },
        duration(10 ** (power + 9)),
      ),
    );
  }
  const under = (
    /** @type {number} */ at,
    /** @type {number} */ drop,
    /** @type {string} */ text,
  ) => chart.append(shape("text", { x: at, y: bottom + drop, "text-anchor": "middle" }, text));
  for (const each of turns) under(x(each), 18, numeral(each));
  under((left + right) / 2, 38, "turns of the loop");
  let lastLabel = -Infinity;
  const ends = totals.map((times) => y(times[times.length - 1]));
  for (const line of [...lines.keys()].sort((a, b) => ends[a] - ends[b])) {
    const { engine } = lines[line];
    const places = turns.map((each, index) => [x(each), y(totals[line][index])]);
    lastLabel = Math.max(lastLabel + 15, ends[line] + 4);
    chart.append(
      shape("polyline", { class: engine, points: places.join(" ") }),
      ...places.map(([cx, cy]) => shape("circle", { class: engine, cx, cy, r: 3.5 })),
      shape("text", { class: engine, x: right + 10, y: lastLabel }, engine),
    );
  }
  for (const ring of rings)
    chart.append(shape("circle", { class: "ring", cx: x(ring.turns), cy: y(ring.seconds), r: 9 }));
  return chart;
}
