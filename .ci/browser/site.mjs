// The site's tests: `node site.mjs SCENARIO FILE`. Set SCREENSHOTS to a folder to keep pictures.
import assert from "node:assert/strict";
import { join } from "node:path";

import { withSite } from "./open.mjs";

const [scenario, file] = process.argv.slice(2);

async function picture(page, name) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), animations: "disabled" });
}

const PHONE = { width: 360, height: 740 };

/** Light and dark, wide and narrow. Nothing may be wider than a phone. */
async function pictures(page, name) {
  const wide = page.viewportSize();
  for (const size of [PHONE, wide]) {
    await page.setViewportSize(size);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), size.width, name);
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await picture(page, `${name}-${size.width}-${colorScheme}`);
    }
  }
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
  assert.deepEqual(await timeline("bb"), ["fail", "pass", "pass"]);
  assert.deepEqual(await timeline("cc"), ["pass", "gap", "pass"]);
  assert.equal(await page.locator(".timeline th", { hasText: "This run" }).count(), 1);
  await picture(page, "history");
  await page.getByRole("link", { name: "bb" }).click();
  for (const text of ["bb is one", "last known, recorded", "Attempt 2", "GET http://127.0.0.1"]) await shows(page, "#drawer", text);
  assert.deepEqual(await page.locator("#drawer .timeline td > .chip").allTextContents(), ["fail", "pass", "pass"]);
  await picture(page, "claim");
}

async function matrix(page, url) {
  await page.goto(url);
  await shows(page, ".matrix .chip.disagree", "they disagree");
  await shows(page, ".matrix small", "10 skipped");
  await picture(page, "matrix");
  await shows(page, "#excused", "a baseline lists 6");
  await page.locator(".matrix .chip.fail").last().click();
  await shows(page, "#count", /^[1-6] of/);
  assert.equal(await page.locator("#filter-status").inputValue(), "fail");
  assert.equal(await page.evaluate(() => scrollY), 0);
  await page.locator("#filter-clause").selectOption("");
  await shows(page, "#count", /^6 of/);
  assert.deepEqual(await page.locator("#filter-run option").allTextContents(), ["All", "jcs::json-canon (6)"]);
  await page.locator("#search").fill("printed 4340000000000000");
  await shows(page, "#count", /^1 of/);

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
  await shows(page, "#view .notice", "which is not in this report");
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
  await visit(page, "Matrix");
  const label = page.locator(".matrix td").last();
  assert.match(await label.evaluate((node) => getComputedStyle(node, "::before").content), /json-canon/);
}

async function paging(page, url) {
  await page.goto(`${url}#view=cases&page=2`);
  await shows(page, ".cases a", /^c\/100$/);
  assert.equal(await page.locator(".cases a").count(), 100);
  await page.locator("#page-Next").click();
  await shows(page, ".pager", "Page 3 of 3");
  assert.equal(await page.locator(".cases a").count(), 50);
}

async function timeline(page, url) {
  await page.goto(`${url}#view=history`);
  await shows(page, "#view p", "last 21 runs, of 2 cases: 0 regressed, 1 changed otherwise, 1 always failed");
  const newest = await page.locator(".timeline thead th", { hasText: "This run" }).boundingBox();
  assert.ok(newest && newest.x + newest.width < page.viewportSize().width);
  await shows(page, ".timeline th", "broken");
  await picture(page, "timeline");
  await page.getByRole("link", { name: "mended" }).click();
  await page.locator("#drawer .earlier > summary").click();
  await page.locator("#drawer .earlier details summary").click();
  await shows(page, "#drawer .earlier details pre", '{"n":"as it was"}');
}

async function sources(page, url) {
  await page.goto(`${url}#view=sources`);
  await shows(page, "#view h2", "38 pages: a claim cites 239 of 2600 blocks");
  assert.match(await page.locator(".pages tbody tr").first().innerText(), /12 of 66/);
  await picture(page, "pages");
  await page.getByRole("link", { name: "Topic 37" }).click();
  for (const text of [/line 3.*c0 is one.*pass/, /changes dailyNeeds a fixed list/, /needs consensus dataa guess/]) await shows(page, ".blocks tr", text);
  await page.emulateMedia({ colorScheme: "dark" });
  await picture(page, "blocks-dark");
  await page.locator("#filter-reason").selectOption("changes daily");
  await shows(page, "#count", /^17 of/);
  await page.goto(`${url}#view=sources&document=p0`);
  await shows(page, ".pager", "Page 1 of 2");
  await page.locator("#search").fill("one c7 value");
  await shows(page, "#count", /^11 of/);
  await page.setViewportSize({ width: 360, height: 740 });
  await picture(page, "phone-blocks-dark");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  await page.getByRole("link", { name: "c7", exact: true }).click();
  await page.locator("#drawer summary", { hasText: /\(\d+ ms\)/ }).first().click();
  await shows(page, "#drawer details pre", /x{5000}.*the end/);
}

async function gaps(page, url) {
  await page.goto(`${url}#view=coverage`);
  await shows(page, "#view h2", "1 of 3 clauses were tested");
  await picture(page, "coverage");
  await page.getByRole("link", { name: "none of 1 ran" }).click();
  await shows(page, ".cases tr", "for now");
  await visit(page, "Coverage");
  await page.getByRole("link", { name: "no case" }).click();
  await shows(page, "#drawer", "No case cites it");
  await page.keyboard.press("Escape");
  await visit(page, "Audit");
  await shows(page, "#view .notice", "an audit of other cases");
  assert.equal(await page.locator("#view h2", { hasText: "not current" }).count(), 1);
  await picture(page, "audit");
  await page.locator("#view tr", { hasText: "lazy" }).getByRole("link", { name: "on", exact: true }).click();
  await shows(page, "#drawer-title", "on");
  // The case caught a mutant, so the drawer is not that of some library's result.
  await shows(page, "#drawer h3", "Results in this report");
  assert.equal(await page.locator("#drawer small", { hasText: "run at" }).count(), 0);
}

async function suites(page, url) {
  await page.goto(url);
  assert.deepEqual(await page.locator(".spec h2").allTextContents(), ["jcs", "flop", "hacp", "mcp"]);
  const ranked = await page.locator(".spec").first().locator("tbody tr").allInnerTexts();
  assert.match(ranked[0], /^1\.\s+reference 0\.1\.0\s+Rust/);
  assert.match(ranked[1], /^2\.\s+json-canon \d.*Rust.*failed/s);
  await pictures(page, "suites");
  await page.locator(".spec h2").getByRole("link", { name: "mcp" }).click();
  await shows(page, ".matrix th", "MCP-");
  assert.equal(await page.locator(".matrix").count(), 1);
  await visit(page, "Findings");
  await shows(page, ".finding h3", "json-canon stands alone");
  await shows(page, ".explored td", /^serde_jcs \d/);
  await pictures(page, "findings");
  await page.setViewportSize(PHONE);
  assert.ok((await page.locator(".answers pre").first().boundingBox()).width > 300);
}

async function seeds(page, url) {
  await page.goto(`${url}#view=findings`);
  const seed = page.locator(".finding a").first();
  const id = await seed.innerText();
  await seed.click();
  await shows(page, "#drawer-title", id);
}

async function answers(page, url) {
  await page.goto(url);
  await shows(page, "#troubles h2", "What stops the gate");
  await shows(page, "#troubles tr", /c\/1.*the envelope is wrong.*R-0: Rule 0/);
  await shows(page, "#troubles tr", /stale.*c\/2.*unexpected pass/);
  await shows(page, "#troubles p", "bless it");
  await shows(page, ".matrix .chip.stale", "1 stale");
  assert.equal(await page.locator("#spec a").getAttribute("href"), "https://spec.invalid/");
  await pictures(page, "one");

  await page.locator("#troubles").getByRole("link", { name: "c/1" }).click();
  assert.match(await page.locator("#drawer .clause").first().innerText(), /^broken R-0/);
  assert.equal(await page.locator("#drawer .clause .chip").count(), 1);
  const hrefs = await page.locator("#drawer .clause a").evaluateAll((links) => links.map((link) => link.href));
  assert.deepEqual(hrefs, ["https://spec.invalid/0"]);
  await pictures(page, "broken");
  await page.reload();
  await page.keyboard.press("Escape");
  await page.locator(".matrix").getByRole("link", { name: "R-3", exact: true }).click();
  await shows(page, "#drawer-title", "R-3");
  await page.keyboard.press("Escape");

  const unrun = await page.locator(".matrix .chip", { hasText: "not run" }).count();
  await visit(page, "Coverage");
  assert.equal(unrun, 1);
  await shows(page, "#view h2", "59 of 60 clauses were tested");
}

async function places(page, url) {
  await page.goto(url);
  await shows(page, ".matrix thead th", "profile encoder");
  await shows(page, "#view .notice", "different profiles");
  const cell = page.locator(".matrix tr", { hasText: "R-50" }).locator("td a").first();
  await cell.scrollIntoViewIfNeeded();
  const place = await page.evaluate(() => scrollY);
  assert.ok(place > 1000);
  assert.equal((await page.locator(".matrix thead th").last().boundingBox()).y, 0);
  await picture(page, "scrolled");
  await cell.click();
  await shows(page, "#count", /^1 of/);
  await page.goBack();
  await page.waitForFunction((y) => scrollY === y, place, { timeout: 20_000 });
}

async function partial(page, url) {
  await page.goto(`${url}#view=history`);
  await shows(page, "#view p", "1 regressed, 0 changed otherwise, 0 always failed, 28 only missed a run");
  assert.deepEqual(await page.locator(".timeline tbody th").filter({ visible: true }).allTextContents(), ["c29"]);
  await pictures(page, "partial");
}

async function lost(page, url) {
  await page.goto(`${url}#view=sources&document=p37`);
  await shows(page, ".lost", /quotes have left this page/);
  assert.equal(await page.locator("#unplaced").count(), 0);
}

const scenarios = { hostile, history, timeline, sources, gaps, suites, seeds, matrix, paging, answers, places, partial, lost };
await withSite(file, scenarios[scenario]);
console.log(`${scenario}: ok`);
