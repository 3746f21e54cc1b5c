// What the browser tests and the benchmark share. PHISCOPE names the executable.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PHISCOPE = process.env.PHISCOPE ?? join(ROOT, "target/release/phiscope");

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
  return { address: /http\S+/.exec(line)?.[0] ?? "", stop: () => server.kill() };
}

export function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
    encoding: "utf8",
  }).trim();
  return chromium.launch({ executablePath });
}
