// What holds on every page.

import assert from "node:assert/strict";

import { footprint } from "./programs.js";
import { browserTest } from "./reader.js";
import { explore, saved } from "./support.js";

const stagesOf = (page) =>
  page.locator("#pipeline a[data-page]").evaluateAll((links) => links.map((link) => link.href));

browserTest("every stage draws, in every view, and keeps the selection", async (reader) => {
  const { page } = reader;
  await reader.open(footprint());
  await reader.click(reader.token("bytes +=", "["));
  const names = await page
    .locator("#pipeline a[data-page]")
    .evaluateAll((links) => links.map((link) => link.dataset.page));
  for (const name of names.slice(1)) {
    await reader.click(`#pipeline a[data-page="${name}"]`);
    await reader.isOn(name);
    await reader.sees("#why .subject", "pages[p]");
    for (const key of "1r243r") {
      await reader.press(key);
      await reader.sees("#listing .row.selected", /./);
    }
  }
  await page.reload();
  await reader.sees("#why .subject", "pages[p]");
  await reader.press("Escape");
  await page.locator(".selected").first().waitFor({ state: "detached" });
  await page.goBack();
  await reader.sees("#why .subject", "pages[p]");
});

browserTest("machine code is tied to its source, and explained", async (reader) => {
  await reader.open(footprint());
  await reader.click('#pipeline a[data-page="asm"]');
  const shift = reader.page.locator("#listing .row").filter({ hasText: "*4096" }).first();
  await shift.locator(".mnemonic").hover();
  await reader.sees("#tip", /Shifts|Copies/);
  await reader.click(shift);
  await reader.sees("#source .line.selected", "bytes +=");
  await reader.click('a[href$="elf.html"]');
  await reader.sees(".sections li", /\.text/);
  await reader.sees(".startup li", "main.main");
});

browserTest("the keys move through passes, changes, uses and reasons", async (reader) => {
  await reader.open(footprint());
  await reader.press("]");
  await reader.isOn("inline");
  await reader.press("j");
  await reader.sees("#listing .row.selected", "cells(");
  await reader.press("d");
  await reader.isOn("ssa");
  await reader.press("u");
  await reader.sees("#notice", /Use 1 of 1/);
  await reader.press("?");
  await reader.sees("#help", "Exact IR");
  await reader.press("Escape");
  await reader.press("i");
  await reader.isOn("index");
});

browserTest("a setting that was not compiled shows its command", async (reader) => {
  await reader.open(footprint());
  await reader.click('input.switch[value="licm"]');
  await reader.sees("#what-if", "Without licm");
  await reader.click('input.switch[value="rotate"]');
  await reader.sees(
    "#what-if",
    "phiscope explore -func=footprint examples/footprint.go -passes=default,-licm,-rotate",
  );
});

browserTest("a package ranks its functions by their findings", async (reader) => {
  await reader.open(explore("./examples/checksum"));
  await reader.sees("tr[data-name]:first-child", /BenchmarkDiscarded/);
  await reader.page.fill("#filter", "kept");
  assert.equal(await reader.page.locator("tr[data-name]:visible").count(), 1);
  await reader.click("tr[data-name]:visible a");
  await reader.sees(".crumb.name", "BenchmarkKept");
});

browserTest(
  "a narrow, dark screen stacks the panes",
  async (reader) => {
    await reader.open(footprint());
    for (const address of [footprint(), (await stagesOf(reader.page))[6]]) {
      await reader.open(address);
      const lefts = await reader.page
        .locator(".pane")
        .evaluateAll((panes) => panes.map((pane) => pane.offsetLeft));
      assert.equal(new Set(lefts).size, 1);
      assert.ok(
        await reader.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      );
    }
    const background = await reader.page.evaluate(
      () => getComputedStyle(document.body).backgroundColor,
    );
    assert.ok(
      background.match(/\d+/g).every((channel) => channel < 64),
      background,
    );
  },
  { viewport: { width: 420, height: 800 }, colorScheme: "dark" },
);

browserTest(
  "a pass's page can be read without JavaScript",
  async ({ page }) => {
    await page.goto(footprint());
    await page.click('#pipeline a[data-page="strength"]');
    assert.match(await page.innerText("body"), /Strength reduction.*- v\d+: i64 = mul/s);
  },
  { javaScriptEnabled: false },
);

const MARKUP = `<img src=x onerror="window.wasRun=1"></script><script>window.wasRun=1</script><!--`;
const HOSTILE = `package p
func quote() string { return \`${MARKUP}\` } // ${MARKUP}
func F(größe []string, 索引 int) string { // 😀 ${MARKUP} \u2028 \\ '
\tprintln(\`${MARKUP}\`, "\\\\'", quote())
\treturn /* 😀 */ größe[索引] + map[string]string{}["<b onclick=x>"]
}
`;

for (const packing of [[], ["-single-file"]]) {
  browserTest(
    `markup in strings, comments and the file's name stays text ${packing}`,
    async (reader) => {
      const { page } = reader;
      const file = saved(
        `<img src=x onerror="wasRun=1">'&lt;.go`,
        HOSTILE.replaceAll("\n", "\r\n"),
      );
      const staysText = async () => {
        assert.equal(await page.locator("img, [onclick], [onerror]").count(), 0);
        assert.equal(await page.evaluate(() => window.wasRun), undefined);
      };
      await reader.open(explore(...packing, file));
      await reader.sees("td small", "<img src=x");
      await staysText();
      await reader.click('tr[data-name="F"] a');
      await reader.sees("#source .line", MARKUP);
      await reader.click(reader.token("return", "["));
      await reader.sees("#why .subject code", /^größe\[索引\]$/);
      for (const name of ["tokens", "ast", "ssa", "inline", "lower", "asm", "index"]) {
        await reader.click(`#pipeline a[data-page="${name}"]`);
        await reader.isOn(name);
        await staysText();
      }
      await reader.click('input.switch[value="inline"]');
      await reader.sees("#what-if", /calls/);
      await staysText();
    },
  );
}
