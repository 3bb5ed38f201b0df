// Opens a site in headless Chromium, and fails if it asks for anything, logs an error or opens an alert.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/**
 * @param {string} file
 * @param {(page: import("playwright-core").Page, url: string) => Promise<void>} use Given a blank page.
 */
export async function withSite(file, use) {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  const executablePath = process.env.CHROMIUM ?? onPath;
  assert(executablePath, "put chromium on PATH, or name it in CHROMIUM");
  const browser = await chromium.launch({ executablePath, args: QUIET });
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    const url = pathToFileURL(file).href;
    /** @type {string[]} */
    const troubles = [];
    page.on("request", (request) => request.url().startsWith(url) || troubles.push(`asked for ${request.url()}`));
    page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
    page.on("pageerror", (error) => troubles.push(error.message));
    page.on("dialog", (dialog) => troubles.push("an alert opened") && dialog.dismiss());
    await use(page, url);
    assert.deepEqual(troubles, []);
  } finally {
    await browser.close();
  }
}
