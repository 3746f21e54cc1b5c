// A reader at a browser, who counts clicks and keys, and fails on any error or network request.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { IS_FIREFOX, launch } from "./support.js";

const browser = await launch();
after(() => browser.close());

export function browserTest(name, body, { skip, ...options } = {}) {
  if (IS_FIREFOX && ("colorScheme" in options || "javaScriptEnabled" in options))
    skip = "Firefox cannot be told that from outside";
  test(name, { skip }, async () => {
    const viewport = { width: 1440, height: 900 };
    const context = await browser.newContext({
      viewport,
      ...options,
    });
    // Firefox lets no script read the clipboard, so the tests get one of their own.
    await context.addInitScript(() => {
      const writeText = async (text) => void (top.copied = text);
      Object.defineProperty(navigator, "clipboard", { value: { writeText } });
    });
    const page = await context.newPage();
    page.setDefaultTimeout(Number(process.env.PHISCOPE_PATIENCE_MS ?? 20_000));
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      // Some tests stop their server.
      const isExpected = /ERR_(CONNECTION|EMPTY)_/.test(message.text());
      if (["error", "warning"].includes(message.type()) && !isExpected) faults.push(message.text());
    });
    page.on(
      "request",
      (request) =>
        /^(file:|data:|blob:|http:\/\/127\.0\.0\.1:)/.test(request.url()) ||
        faults.push(request.url()),
    );
    try {
      await body(new Reader(page));
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

class Reader {
  clicks = 0;

  constructor(page) {
    this.page = page;
  }

  async open(address) {
    await this.page.goto(address);
    await this.page.waitForSelector("body[data-ready]");
  }

  async click(target) {
    this.clicks++;
    await (typeof target === "string" ? this.page.locator(target).first() : target).click();
  }

  async press(key) {
    this.clicks++;
    await this.page.waitForSelector("body[data-ready]");
    await this.page.keyboard.press(key);
  }

  /** The line of the source that holds `text`. */
  line(text) {
    return this.page.locator("#source .line").filter({ hasText: text }).first();
  }

  token(line, text) {
    return this.line(line).locator("code").getByText(text, { exact: true }).first();
  }

  /** Waits until something visible says this. */
  async sees(selector, pattern) {
    const found = this.page.locator(selector).filter({ hasText: pattern, visible: true }).first();
    await found.waitFor().catch(async () => {
      assert.fail(
        `${selector} lacks ${pattern}:\n${(await this.page.locator(selector).allInnerTexts()).join("\n")}`,
      );
    });
  }

  async openStage(site, name) {
    await this.open(site);
    await this.click(`#pipeline a[data-page="${name}"]`);
    await this.isOn(name);
  }

  /** Waits until some of an element is on the screen, with nothing in front of it. */
  async hasInView(selector) {
    const isInView = (selector) =>
      [...document.querySelectorAll(selector)].some((element) => {
        const { left, top, height } = element.getBoundingClientRect();
        return element.contains(
          document.elementFromPoint(Math.max(left, 0) + 20, top + Math.min(height / 2, 10)),
        );
      });
    await this.page.waitForFunction(isInView, selector);
  }

  async isOn(page) {
    await this.page.waitForSelector(`body[data-ready][data-page="${page}"]`);
  }

  tookAtMost(clicks) {
    assert.ok(this.clicks <= clicks, `${this.clicks} clicks, where ${clicks} are allowed`);
  }
}
