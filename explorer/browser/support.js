// What the browser tests and the benchmark share. PHISCOPE names the executable.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium, firefox } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PHISCOPE = process.env.PHISCOPE ?? join(ROOT, "target/release/phiscope");

const BROWSER = process.env.PHISCOPE_BROWSER ?? "chromium";
export const IS_FIREFOX = BROWSER.startsWith("firefox");

const scratch = mkdtempSync(join(tmpdir(), "phiscope-browser-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function newFolder() {
  return mkdtempSync(join(scratch, "t"));
}

/**
 * Saves a Go file in a new folder.
 * @param {string} name
 * @param {string} text
 */
export function saved(name, text) {
  const path = join(newFolder(), name);
  writeFileSync(path, text);
  return path;
}

/** @param {string[]} args */
export function phiscope(...args) {
  return execFileSync(PHISCOPE, args, {
    cwd: ROOT,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    stdio: "pipe",
  });
}

/**
 * Writes a site, and gives the address of its first page.
 * @param {string[]} args
 */
export function explore(...args) {
  const written = phiscope("explore", "-o", newFolder(), ...args);
  return pathToFileURL(written.replace(/^wrote /, "").trim()).href;
}

/**
 * Starts `phiscope serve`.
 * @param {string[]} args
 */
export async function serve(...args) {
  const server = spawn(PHISCOPE, ["serve", ...args], { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(server.stdout, "data");
  const exited = once(server, "exit");
  const stop = () => (server.kill(), exited);
  return { address: /http\S+/.exec(line)?.[0] ?? "", stop };
}

export function hasGo() {
  return spawnSync("go", ["version"]).status === 0;
}

/** Starts the browser that PHISCOPE_BROWSER names, or Chromium. */
export function launch() {
  const executablePath = execFileSync("which", [BROWSER], { encoding: "utf8" }).trim();
  // That channel drives an ordinary Firefox, over WebDriver BiDi. Playwright is pinned, since
  // later releases send commands that Debian's Firefox does not know.
  if (IS_FIREFOX) return firefox.launch({ executablePath, channel: "moz-firefox" });
  return chromium.launch({ executablePath });
}

const MEDIA_TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };

/**
 * Serves a folder as the plainest file host would.
 * @param {string} folder
 */
export async function hostFiles(folder) {
  const names = readdirSync(folder);
  const server = createServer(({ url = "" }, reply) => {
    const name = new URL(url, "file:").pathname.slice(1) || "index.html";
    const type = Reflect.get(MEDIA_TYPES, extname(name)) ?? "application/octet-stream";
    if (!names.includes(name)) reply.writeHead(404).end();
    else reply.writeHead(200, { "Content-Type": type }).end(readFileSync(join(folder, name)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `http://127.0.0.1:${port}/`;
}
