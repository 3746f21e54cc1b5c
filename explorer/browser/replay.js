// The scripts rebuild each stage from the log. What they build must be what the compiler had.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { unpack } from "../scripts/model.js";
import { plainText, spell } from "../scripts/print.js";
import { replay } from "../scripts/replay.js";
import { explore, phiscope } from "./support.js";

const EXACT = { exact: true, marked: new Set() };

/** The instructions of each block, as the scripts spell them. */
function replayed(model, count) {
  const snapshot = replay(model, count);
  const row = (id) => plainText(spell(snapshot, model.values[id], EXACT)).replace(/^v\d+ = /, "");
  return snapshot.blocks.flatMap(
    (block, id) => block?.insts.map((inst, at) => `b${id}.${at} ${row(inst)}`) ?? [],
  );
}

/** The same, from the text form. */
function printed(text) {
  return text
    .split(/^(?=b\d+)/m)
    .slice(1)
    .flatMap((block) => {
      const rows = block.split("\n").filter((line) => line.startsWith("    "));
      const bare = (row) =>
        row
          .replace(/ +; [^"]*$/, "")
          .trim()
          .replace(/^v\d+ = /, "");
      return rows.map((row, at) => `${/^b\d+/.exec(block)}.${at} ${bare(row)}`);
    });
}

for (const program of ["examples/tour.go", "benches/programs/stackvm.go"]) {
  test(`replaying the log gives each stage of ${program}`, () => {
    const site = new URL(".", explore(program));
    const stages = phiscope(
      "build",
      "-func=*",
      "-print-after=all",
      "-o",
      "/dev/null",
      program,
    ).split(/^; after /m);
    const folders = readdirSync(site).filter((name) => !name.includes("."));
    assert.ok(folders.length > 3);
    for (const folder of folders) {
      const window = {};
      runInNewContext(readFileSync(new URL(`${folder}/data.js`, site), "utf8"), { window, JSON });
      const model = unpack(JSON.parse(window.phiscope.base));
      const own = stages.filter((stage) =>
        stage.replaceAll('"', "").includes(`\nfunc main.${model.bodies[0].unit.name}(`),
      );
      assert.equal(own.length, model.runs.length + 1, folder);
      [0, ...model.runs.map(({ end }) => end)].forEach((count, at) => {
        assert.deepEqual(
          replayed(model, count).sort(),
          printed(own[at]).sort(),
          `${folder}, stage ${at}`,
        );
      });
    }
  });
}
