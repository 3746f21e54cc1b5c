// The life of each adaptive instruction, on its source line.

/** @import { Happening, Run, Site } from "./types.js" */

import { counted, el, fileUnder, prose, withTip } from "../dom.js";
import { duration, folded, goLines, introduction, linkTo, placeOf, tableOf } from "./parts.js";

/** @param {HTMLElement} main @param {Run} run */
export function startSites(main, run) {
  /** @type {Map<string, Happening[]>} */
  const lives = new Map();
  for (const happening of run.happenings)
    if (happening.detail.kind === "site")
      fileUnder(lives, `${happening.function}+${happening.detail.offset}`, happening);
  const lifeOf = (/** @type {Site} */ site) => lives.get(`${site.function}+${site.offset}`) ?? [];
  const cards = (/** @type {Site[]} */ sites) =>
    sites
      .toSorted((a, b) => lifeOf(b).length - lifeOf(a).length)
      .map((it) => siteCard(it, lifeOf(it)));
  const own = run.sites.filter((site) => site.is_watched);
  const others = run.sites.filter((site) => !site.is_watched);
  main.append(
    introduction(
      counted(own.length, "adaptive instruction"),
      prose(
        "On its second run each becomes `_MONO`, and caches the type or function that it meets. A miss adds another, " +
          "up to four in `_POLY`. A fifth makes it `_MEGA`, which looks each one up for a while, and then tries again. ",
      ),
      own.length > 0
        ? "Those that changed most come first."
        : "This code has none: it makes no call through an interface or a function value, and neither compares interfaces nor asserts one to another.",
      run.dropped > 0 && ` The last ${run.dropped} events of the run were not kept.`,
    ),
  );
  for (const card of cards(own)) main.append(card);
  const more = `${others.length} more specialized in other functions`;
  if (others.length > 0) main.append(folded(more, () => cards(others)));
}

/** @param {string} opcode */
function formChip(opcode) {
  const form = /_(MONO|POLY|MEGA)$/.exec(opcode)?.[1].toLowerCase() ?? "generic";
  return el("span", `chip ${form}`, opcode);
}

/** @param {Site} site @param {Happening[]} life */
function siteCard(site, life) {
  const rows = life.flatMap(({ detail, microseconds, step, text }) => {
    if (detail.kind !== "site") return [];
    const time = duration(1000 * microseconds);
    const isGeneric = detail.opcode.endsWith("_MEGA");
    return [
      [
        step === null ? time : linkTo(`stepper.html#step=${step + 1}`, `step ${step + 1}`),
        formChip(detail.opcode),
        isGeneric ? "not used" : el("code", "", detail.cache.join(", ")),
        String(detail.misses),
        String(detail.backoffs),
        text.slice(site.function.length + 1),
      ],
    ];
  });
  return el(
    "section",
    "site",
    el("h2", "", site.function, " ", el("small", "", `${placeOf(site)}, offset ${site.offset}`)),
    el("pre", "", ...goLines(site.source)),
    el("p", "", "In the end: ", withTip(formChip(site.opcode), site.meaning), ` ${site.cache}.`),
    rows.length > 0 && tableOf(["When", "Became", "Cache", "Misses", "Backoffs", "Why"], rows),
  );
}
