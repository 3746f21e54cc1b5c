// What real packages and real screens ask of the pages.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { footprint, long, pagesOf, tour } from "./programs.js";
import { browserTest } from "./reader.js";
import { explore, saved } from "./support.js";

const LOOPS = `package p
func From(a []int, lo int) {
	for i := lo; i < len(a); i++ {
		println(a[i])
	}
}
func Labelled(a []int, n int) {
rows:
	for i := 0; i < n; i++ {
		for j := range i {
			if j == 7 {
				continue rows
			}
			println(j)
		}
		println(a[i])
	}
}
func Hopeless(a []int, i int) int { return a[i*i] }
`;
const TESTS = `package p
import "testing"
func TestDeep(t *testing.T) {
	a := make([]int, len(t.Name()))
	for i := range 99 { for j := range i { for k := range j { println(a[i*k]) } } }
}
func BenchmarkSound(b *testing.B) { for b.Loop() { From(nil, 0) } }
`;

browserTest(
  "in a large package, hot checks rank first and get fixes or a reason",
  async (reader) => {
    const filler = Array.from(
      { length: 50 },
      (_, n) => `func f${n}(x int) int { return x + ${n} }\n`,
    );
    const file = saved("p.go", LOOPS + filler.join(""));
    writeFileSync(join(dirname(file), "p_test.go"), TESTS);
    const site = explore("-no-go", dirname(file));
    await reader.open(site);
    const names = await reader.page.locator("tr[data-name] a").allInnerTexts();
    assert.deepEqual(names.slice(0, 3).sort(), ["From", "Hopeless", "Labelled"]);
    assert.deepEqual(names.slice(-2).sort(), ["BenchmarkSound", "TestDeep"]);
    for (const [name, answer] of [
      ["From", /Before line 3.*if lo < 0 \{/s],
      ["Labelled", /Before line 8.*if len\(a\) < n \{/s],
      ["Hopeless", /No fix is known/],
    ]) {
      await reader.open(new URL(`${name}/index.html`, site).href);
      await reader.click("a.fixes");
      await reader.sees("#why .fixes[open]", answer);
    }
  },
);

browserTest("a check that the budget did not reach shows the command that does", async (reader) => {
  await reader.open(long());
  await reader.click(reader.page.locator("a.fixes", { hasText: "Find a fix" }).first());
  await reader.sees("#why .fixes[open]", /phiscope explore -what-if -func=\S*Long /);
});

browserTest("exact names and places come first in a search", async (reader) => {
  await reader.open(pagesOf("func F(x, width, i int) int {\n\treturn x*width +\n\t\ti*8\n}"));
  for (const [query, subject] of [
    ["i", /^i$/],
    ["./some/p.go:4:3", /^Line 4$/],
  ]) {
    await reader.press("/");
    await reader.page.keyboard.type(query);
    await reader.press("Enter");
    await reader.sees("#why .subject, #why .subject code", subject);
  }
});

browserTest("a token's selection reaches the later pages", async (reader) => {
  await reader.openStage(pagesOf("func F(x, y int) int { return x*y + 1 }"), "tokens");
  await reader.click(reader.page.locator("#listing .row", { hasText: "*" }));
  for (const [name, row] of [
    ["ssa", "x * y"],
    ["asm", "imul"],
  ]) {
    await reader.click(`#pipeline a[data-page="${name}"]`);
    await reader.isOn(name);
    await reader.sees("#listing .row.selected", row);
  }
});

browserTest("a linked row is in view", async (reader) => {
  for (const name of ["strength", "lower", "isel", "regalloc", "asm"]) {
    await reader.openStage(`${long()}#line=0.284&view=full`, name);
    await reader.hasInView("#listing .row.selected");
  }
});

for (const viewport of [
  { width: 390, height: 700 },
  { width: 683, height: 512 },
]) {
  browserTest(
    `at ${viewport.width} px nothing is cut off, and what a click opens is on screen`,
    async (reader) => {
      const fits = async () => {
        const cut = await reader.page.evaluate(() =>
          [document.documentElement, ...document.querySelectorAll("#source, .finding, table")]
            .filter(
              (it) =>
                it.scrollWidth > it.clientWidth + 1 ||
                it.getBoundingClientRect().right > innerWidth,
            )
            .map((it) => it.id || it.className || it.tagName),
        );
        assert.deepEqual(cut, [], reader.page.url());
      };
      await reader.open(footprint());
      await reader.click(reader.token("bytes +=", "["));
      await reader.hasInView("#why .subject");
      await reader.hasInView("#source .line.selected");
      await fits();
      await reader.click(".close");
      await reader.click("a.fixes");
      await reader.hasInView("#why .fixes");
      for (const page of ["index.html", "elf.html", "linking.html", "clamp/02-ssa.html"]) {
        await reader.open(new URL(page, tour()).href);
        await fits();
      }
    },
    { viewport },
  );
}
