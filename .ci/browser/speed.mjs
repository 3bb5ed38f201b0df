// Times the site on a run of 100,000 cases, one in a hundred of which fails: `node speed.mjs PLUMBLINE`.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { withSite } from "./open.mjs";

const CASES = 100_000;
const folder = mkdtempSync(join(tmpdir(), "site-speed-"));
const plumbline = (/** @type {string[]} */ ...args) => spawnSync(resolve(process.argv[2]), args, { cwd: folder });
const clauses = Array.from({ length: 50 }, (_, at) => ({ id: `U-${at}`, level: "must", text: `Rule ${at}.` }));
const cases = Array.from({ length: CASES }, (_, at) => {
  const input = `small case ${at}`;
  const expect = { output: at % 100 ? input.toUpperCase() : input };
  return JSON.stringify({ id: `upper/${at}`, clauses: [`U-${at % 50}`], seam: "codec", input, expect });
});
mkdirSync(join(folder, "suite/cases"), { recursive: true });
writeFileSync(join(folder, "suite/suite.json"), JSON.stringify({ format: "plumbline-suite/1", name: "upper", version: "1", clauses }));
writeFileSync(join(folder, "suite/cases/all.jsonl"), cases.join("\n"));
plumbline("lock", "suite");
plumbline("new", "adapter", "--lang", "python");
plumbline("run", "suite", "--adapter", "python3 adapter.py", "--html", "site.html");

await withSite(join(folder, "site.html"), async (page, url) => {
  const painted = () => page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
  const time = async (/** @type {string} */ what, /** @type {() => Promise<unknown>} */ act) => {
    const began = performance.now();
    await act();
    await painted();
    console.log(`${what}: ${Math.round(performance.now() - began)} ms, ${await page.locator("#count").textContent()}`);
  };
  await time("open", () => page.goto(`${url}#view=cases`));
  for (const [id, value] of [["search", "case 7"], ["search", "no such"], ["search", ""], ["filter-status", "fail"], ["filter-status", "pass"], ["filter-clause", "U-7"]]) {
    const change = `{ const field = document.getElementById("${id}"); field.value = "${value}"; void (field.oninput ?? field.onchange)(); }`;
    await time(`${id} "${value}"`, () => page.evaluate(change));
  }
});
rmSync(folder, { recursive: true });
