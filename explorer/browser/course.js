// The tour's course, each lesson against its caption, and the backend's pages that it ends with.

import assert from "node:assert/strict";

import { pagesOf, tour } from "./programs.js";
import { browserTest } from "./reader.js";
import { explore, hasGo } from "./support.js";

const LESSONS = [
  ["tokens", "#listing .row", "(inserted)"],
  ["ast", "#listing .row", /binary\s*\*/],
  ["ssa", "#listing .row", /level\S* = φ\(.*from b.*from b/],
  ["ssa", "#listing .row", /sum\S* = φ/],
  ["fold", "#listing .row.removed", "7 * 24"],
  ["inline", "#listing .row.removed", "area("],
  ["dce", "#listing .row.removed", "cube"],
  ["bce", "#yours", /1 rewrite, and held back in 1 case/],
  ["strength", "#listing .row.added", "<< 12"],
  ["index", "#columns", /inline.*fold.*strength/s],
  ["index", ".finding.broken", /nothing uses its result/],
  ["isel", "#listing .row", /became one lea/],
  ["regalloc", ".spills li", /waits on the stack to outlast the call on line/],
];

browserTest("one Next leads through the course, and then to further reading", async (reader) => {
  await reader.open(tour());
  for (const [at, [page, selector, claim]] of LESSONS.entries()) {
    await reader.click("a.next");
    await reader.sees(".caption", `Lesson ${at + 1} of`);
    await reader.isOn(page);
    await reader.sees(selector, claim);
    assert.equal(
      await reader.page.locator("a, button").filter({ hasText: /^Next/, visible: true }).count(),
      1,
    );
  }
  await reader.click("a.next");
  await reader.sees("h1", "A static executable");
  await reader.click("a.next");
  await reader.sees("h1", "linked both ways");
  for (const at of [1, 2, 3, 4, 5]) {
    await reader.click("a.next");
    await reader.sees(".caption", `Three engines, ${at} of 5`);
  }
  await reader.click("a.next");
  await reader.hasInView("#further");
});

browserTest("instruction selection shows what became an address", async (reader) => {
  await reader.openStage(pagesOf("func F(a *[256]int, i uint8) int { return a[i] }"), "isel");
  await reader.sees("#listing .row", /operations became one mov, whose address does \d.*\*8\]/s);
});

browserTest("a value is in the register that the code reads it from", async (reader) => {
  await reader.openStage(pagesOf("func F(a, b int) int { return a ^ b }"), "regalloc");
  const row = reader.page.locator("#listing .row", { hasText: "xor" });
  const operands = /xor (\w+), (\w+)/.exec(await row.innerText()).slice(1);
  const tips = await row.locator(".life").evaluateAll((bars) => bars.map((bar) => bar.dataset.tip));
  const heldIn = (register) => tips.find((tip) => tip.endsWith(`\`${register}\``))?.split("`")[1];
  assert.deepEqual(operands.map(heldIn).sort(), ["a", "b"]);
  await reader.sees("#yours", "None is spilled");
});

browserTest("a spill for want of registers says so", async (reader) => {
  const names = [..."abcdefghijklmnopqrst"];
  const steps = names.map((name, at) => `${name} += ${names.at(at - 1)} ^ x`).join("\n");
  const source = `func F(xs []int) int {\nvar ${names} int\nfor _, x := range xs {\n${steps}\n}\nreturn ${names.join("^")}\n}`;
  await reader.openStage(pagesOf(source, "-passes=bce,dce"), "regalloc");
  await reader.sees(".spills li", /while 1\d other values fill the integer registers/);
});

browserTest(
  "where Go is installed, its machine code stands beside ours",
  async (reader) => {
    await reader.openStage(explore("-func=largest", "examples/footprint.go"), "asm");
    await reader.click('[data-view="sides"]');
    await reader.sees("#listing .row", /footprint.go:26.*most = max.*cmp.*CMPQ/s);
  },
  { skip: !hasGo() && "needs `go`" },
);
