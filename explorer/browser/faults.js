// The faults of Go's ssa.html, none of which the explorer may have.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { footprint, long } from "./programs.js";
import { browserTest } from "./reader.js";
import { explore, saved } from "./support.js";

browserTest("a removed row links to its reason", async (reader) => {
  await reader.openStage(footprint(), "strength");
  await reader.click("#listing .row.removed .marker");
  await reader.sees("#why .card.current", /without multiplying/);
});

browserTest(
  "inlining is a pass like any other, and selecting a call lights what it brought",
  async (reader) => {
    await reader.openStage(footprint(), "inline");
    await reader.click(reader.token("bytes +=", "cells"));
    await reader.sees("#listing .row.removed.selected", "cells(n, 2)");
    await reader.sees("#listing .row.added.selected", "n * 2");
    await reader.sees("#source .inlined[open]", "return rows * cols");
  },
);

browserTest("lines of different files do not collide", async (reader) => {
  const caller = saved("a.go", "package p\nfunc F(x int) int {\n\ty := x ^ 77\n\treturn g(y)\n}\n");
  const callee = join(dirname(caller), "b.go");
  writeFileSync(callee, "package p\nfunc g(x int) int {\n\treturn x | 99\n}\n");
  await reader.openStage(explore("-func=F", caller, callee), "final");
  await reader.click(reader.line("y :=").locator(".number"));
  await reader.sees("#listing .row.selected", "77");
  assert.equal(await reader.page.locator("#listing .row.selected").count(), 1);
  await reader.sees("#listing .row:not(.selected)", /99.*b\.go:3/s);
});

browserTest("an id means the same operation on every page", async (reader) => {
  const operations = new Map();
  for (const name of ["ssa", "final", "lower"]) {
    await reader.openStage(footprint(), name);
    await reader.press("r");
    await reader.press("3");
    await reader.sees("#listing .row", "const");
    for (const row of await reader.page.locator("#listing .row code").allTextContents()) {
      const [, id, operation] = /^(v\d+): \S+ = (\w+)/.exec(row) ?? [];
      if (id) assert.equal(operations.get(id) ?? operation, operation, id);
      operations.set(id, operation);
    }
  }
  assert.ok(operations.size > 15);
});

browserTest("an idle pass has a page of its own, which says so", async (reader) => {
  await reader.openStage(footprint(), "switch");
  await reader.sees(".lesson", /jump table.*found nothing to do/s);
  await reader.sees("#pipeline .idle", "switch");
  assert.equal(await reader.page.locator('#pipeline .idle a[data-page="inline"]').count(), 0);
});

browserTest("a large graph opens at the selection, at full size", async (reader) => {
  await reader.openStage(long(), "ssa");
  await reader.click(reader.token("h / 10", "/"));
  await reader.press("4");
  await reader.sees(".node .row.selected", "/ 10");
  assert.ok((await reader.page.locator(".node").count()) < 60);
  const row = await reader.page.locator(".node .row.selected").first().boundingBox();
  const pane = await reader.page.locator("#listing").boundingBox();
  assert.ok(row.height > 15 && row.y >= pane.y && row.y < pane.y + pane.height);
});

browserTest("a graph survives a loop that goto enters from the side", async (reader) => {
  const source =
    "package p\nfunc F(n int) {\n\tif n > 5 { goto b }\na:\n\tprintln(1)\nb:\n\tn--\n\tif n > 0 { goto a }\n}\n";
  await reader.openStage(explore(saved("p.go", source)), "ssa");
  await reader.press("4");
  await reader.sees(".graph text", "true");
  assert.equal(await reader.page.locator(".graph g.back").count(), 1);
});

test("a mistyped function's name is an error that offers the right one", () => {
  assert.throws(() => explore("-func=footprnt", "examples/footprint.go"), /near it: footprint/);
});
