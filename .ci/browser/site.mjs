// The site's tests: `node site.mjs SCENARIO FILE`. Set SCREENSHOTS to a folder to keep pictures.
import assert from "node:assert/strict";
import { join } from "node:path";

import { withSite } from "./open.mjs";

const [scenario, file] = process.argv.slice(2);

async function picture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), animations: "disabled" });
}

const shows = (page, selector, hasText) => page.locator(selector).filter({ hasText }).first().waitFor({ timeout: 20_000 });
const style = (page, selector, name) => page.locator(selector).evaluate((node, key) => getComputedStyle(node)[key], name);

async function visit(page, view) {
  await page.locator("#tabs").getByRole("link", { name: view }).click();
  await shows(page, "#tabs [aria-current]", view);
}

async function hostile(page, url) {
  const planted = "</script><img src=x onerror=alert(1)>]]>";
  await page.goto(url);
  for (const view of ["Matrix", "Coverage", "Cases"]) {
    await visit(page, view);
    await shows(page, "#view", planted);
  }
  await page.locator(".cases a").click();
  await shows(page, "#drawer-title", planted);
  for (const summary of await page.locator("#drawer summary").all()) await summary.click();
  await picture(page, "hostile");
  await shows(page, "#drawer details pre", planted);
  assert.equal(await page.locator("img").count(), 0);
  const text = await page.locator("#view, #drawer").allTextContents();
  assert.deepEqual(["\u001B", "\u0000", "\u202E"].filter((mark) => text.join("").includes(mark)), []);
}

async function history(page, url) {
  await page.goto(`${url}#view=history`);
  await shows(page, "#notices", "last known state");
  const timeline = (id) => page.locator("#view .timeline tr").filter({ hasText: id }).locator(".chip").allTextContents();
  assert.deepEqual(await timeline("bb"), ["pass", "pass", "fail"]);
  assert.deepEqual(await timeline("cc"), ["pass", "gap", "pass"]);
  await picture(page, "history");
  await page.getByRole("link", { name: "bb" }).click();
  for (const text of ["bb is one", "last known, recorded", "Attempt 2", "GET http://127.0.0.1"]) await shows(page, "#drawer", text);
  assert.deepEqual(await page.locator("#drawer .timeline .chip").allTextContents(), ["pass", "pass", "fail"]);
  await picture(page, "claim");
}

async function matrix(page, url) {
  await page.goto(url);
  await shows(page, ".matrix .chip.disagree", "they disagree");
  await shows(page, ".matrix small", "10 skipped");
  await picture(page, "matrix");
  await page.locator(".matrix .chip.fail").first().click();
  await page.locator("#filter-status").selectOption("fail");
  await page.locator("#filter-clause").selectOption("");
  await shows(page, "#count", /^6 of/);
  await page.locator("#filter-reason").selectOption({ index: 1 });
  await shows(page, "#count", /^0 of/);

  await page.goto(url);
  await page.keyboard.press("/");
  await page.keyboard.type("print/1e21");
  await shows(page, "#count", /^[1-9] of/);
  for (let presses = 0; presses < 6; presses++) await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await shows(page, "#drawer-title", "print/1e21");
  await page.reload();
  await shows(page, "#drawer", "[1e+21]");
  await page.locator("#copy").click();
  assert.match(await page.evaluate(() => String(getSelection())), /^plumbline run jcs .*--only \S*print\/1e21/);
  await page.keyboard.press("Escape");
  await page.waitForURL((now) => !now.hash.includes("case="));

  await visit(page, "Audit");
  await shows(page, "#view h2", /(\d+) of \1 mutants caught/);
  await picture(page, "audit");
  await page.goto(`${url}#view=cases&status=fail`);
  await page.locator(".cases a").last().click();
  await shows(page, "#drawer", "Other implementations");
  const light = await style(page, "body", "backgroundColor");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await style(page, "body", "backgroundColor"), light);
  assert.equal(await style(page, "#drawer", "animationName"), "enter");
  await page.emulateMedia({ reducedMotion: "reduce" });
  assert.equal(await style(page, "#drawer", "animationName"), "none");
  await picture(page, "drawer-dark");
  await page.locator("#drawer").getByRole("link", { name: "reference" }).click();
  await shows(page, "#drawer small", "jcs::reference");
  await page.keyboard.press("Escape");
  await page.locator("#theme").click();
  assert.equal(await style(page, "body", "backgroundColor"), light);

  await page.setViewportSize({ width: 360, height: 740 });
  for (const view of ["Matrix", "Cases", "Coverage", "Audit"]) {
    await visit(page, view);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, view);
    await picture(page, `phone-${view}`);
  }
}

async function paging(page, url) {
  await page.goto(`${url}#view=cases&page=2`);
  await shows(page, ".cases a", /^c\/100$/);
  assert.equal(await page.locator(".cases a").count(), 100);
  await page.locator("#page-Next").click();
  await shows(page, ".pager", "Page 3 of 3");
  assert.equal(await page.locator(".cases a").count(), 50);
}

await withSite(file, { hostile, history, matrix, paging }[scenario]);
console.log(`${scenario}: ok`);
