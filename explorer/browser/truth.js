// What the pages once said, and was false.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { pagesOf, tour } from "./programs.js";
import { browserTest } from "./reader.js";
import { explore } from "./support.js";

const SWITCH = `func F(op int) {
	switch op {
	case 10, 12, 13:
		println("a")
	case 11:
		println("b")
	case 15:
		println("c")
	case 16:
		println("d")
	}
}`;
const RANGE = `func F(c byte, n int) {
	unused := n * n
	_ = unused
	if c >= 'A' &&
		c <= 'Z' {
		println()
	}
}`;

const struck = async ({ page }) => (await page.locator("#source .gone").allInnerTexts()).join("");

browserTest("work that was merged is not called dead, but dead work is", async (reader) => {
  await reader.open(pagesOf(RANGE));
  assert.equal(await struck(reader), "unusedn * n");
  await reader.sees(".glance", /Nothing is left of line 3\./);
  await reader.click(reader.token("c >=", ">="));
  assert.doesNotMatch(await reader.page.innerText("#why"), /nothing uses/);
  await reader.click("#why .merge button");
  await reader.isOn("between");

  await reader.open(pagesOf(SWITCH));
  assert.equal(await struck(reader), "");
  assert.doesNotMatch(await reader.page.innerText("body"), /nothing uses|Nothing is left/);
  await reader.open(new URL("pagesFor/index.html", tour()).href);
  await reader.sees("#source .line", "bytes + size");
  assert.equal(await struck(reader), "");
});

browserTest("each edge of a switch has its cases", async (reader) => {
  await reader.openStage(pagesOf(SWITCH), "final");
  await reader.press("4");
  await reader.sees(".graph text", "else");
  const labels = (await reader.page.locator(".graph text").allTextContents()).filter(Boolean);
  assert.deepEqual(labels.sort(), ["else", "op = 10, 12…13", "op = 11", "op = 15", "op = 16"]);
});

browserTest("a pass that is off loses its own rewrites", async (reader) => {
  await reader.open(pagesOf("func F(x int) int { return x * 2 }"));
  await reader.click('input.switch[value="strength"]');
  await reader.sees("#what-if li", /strength\s+loses 1 rewrite/);
});

browserTest(
  "a lost benchmark has a verdict for each setting, and offers its cure",
  async (reader) => {
    await reader.open(explore("-no-go", "-func=BenchmarkDiscarded", "./examples/checksum"));
    await reader.click('input.switch[value="dce"]');
    await reader.sees(".finding.broken", /moved out of the loop/);
    await reader.click(".finding .remedy");
    await reader.sees("#what-if", "Without dce, licm");
    await reader.sees(".finding.sound", "measures its work");
  },
);

browserTest("a fix says which valid input it would break", async (reader) => {
  const word = (between) =>
    `func F(b []byte) byte {\n\tx := b[0]\n${between}\n\treturn x + b[3] + b[7]\n}`;
  for (const [between, caveat] of [
    ["if x == 0 { return 0 }", /_ = b\[7\].*valid today.*will now panic/s],
    ["", /_ = b\[7\].*panics before any of the other/s],
  ]) {
    await reader.open(pagesOf(word(between)));
    await reader.click(reader.page.locator("a.fixes", { hasText: /^Fixes$/ }).first());
    await reader.sees("#why .fixes li", caveat);
  }
  await reader.open(pagesOf("func F(s string, n int) {\n\tfor i := range n { println(s[i]) }\n}"));
  await reader.click("a.fixes");
  await reader.sees("#why .fixes li", "s = s[:n]");
  assert.doesNotMatch(await reader.page.innerText("#why .fixes"), /capacity/);
});

browserTest("the machine code's count leaves out its data", async (reader) => {
  await reader.openStage(pagesOf(SWITCH), "asm");
  await reader.sees("#listing .row", "ret");
  const rows = await reader.page.locator("#listing .mnemonic").allTextContents();
  const count = rows.filter((name) => !name.startsWith(".")).length;
  assert.ok(count < rows.length);
  await reader.sees("#yours", new RegExp(`is ${count} instructions and \\d+ bytes of data`));
});

test("each instruction has a tip, and the tip fits its operands", () => {
  const tips = ["edges", "digests", "sensors", "raytrace"].flatMap((name) => {
    const site = new URL(".", explore("-no-go", `benches/programs/${name}.go`));
    const folders = readdirSync(site).filter((name) => !name.includes("."));
    return folders.flatMap((folder) => {
      const window = {};
      runInNewContext(readFileSync(new URL(`${folder}/data.js`, site), "utf8"), { window });
      const { code, strings, forms, values } = JSON.parse(window.phiscope.base);
      return code.map(([, , text, id, tip]) => [text, strings[tip], forms[values[id]?.[0]]?.[1]]);
    });
  });
  assert.deepEqual(
    [...new Set(tips.filter(([, tip]) => !tip).map(([text]) => text.split(" ")[0]))],
    [],
  );
  const wide = tips.filter(([text]) => /^vmovdq.*ymm/.test(text));
  assert.ok(wide.length > 0 && wide.every(([, tip]) => tip.includes("32 bytes")));
  const checks = tips.filter(([, tip]) => tip.includes("bounds check"));
  assert.ok(checks.length > 0 && checks.every(([, , kind]) => kind === "check"));
});
