// A reader at a browser, who counts clicks and keys, and fails on any error or network request.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { launch } from "./support.js";

const browser = await launch();
after(() => browser.close());

export function browserTest(name, body, options = {}) {
  test(name, async () => {
    const viewport = { width: 1440, height: 900 };
    const context = await browser.newContext({
      viewport,
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    const page = await context.newPage();
    page.setDefaultTimeout(20_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on(
      "console",
      (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()),
    );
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
    await this.page.waitForSelector("body[data-ready], body.report");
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

  async isOn(page) {
    await this.page.waitForSelector(`body[data-ready][data-page="${page}"]`);
  }

  tookAtMost(clicks) {
    assert.ok(this.clicks <= clicks, `${this.clicks} clicks, where ${clicks} are allowed`);
  }
}
