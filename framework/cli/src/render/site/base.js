// The page's data, its state in the URL, and ways to build it. Text only ever enters the page as a text node.
/* exported data, byId, element, chip, link, outside, table, paged, state, go, groupBy, runName, shownStatus, entryName, searchWords, menu, searchBox, own, DRAWER_KEYS, versionOf */

/**
 * @typedef {{id: string, level: string, text: string, section?: string, source?: string, measured_at?: string,
 *   quote?: string, effect?: string, excluded?: string, revisions?: Record<string, {source: string}>}} Clause
 * @typedef {{id: number, time: string, method: string, url: string, headers?: Record<string, string>, body?: string,
 *   duration_ms: number, status: number | null, response: string, error?: string}} Exchange
 * @typedef {{status: string, reason?: string, expected?: string, observed?: string, diff?: string, log?: string,
 *   marked?: string, under?: string, evidence?: number[]}} Attempt
 * @typedef {{id: string, clauses: string[], breaks?: string, status: string, kind?: string, reason?: string, obstacle?: string,
 *   flaky?: boolean, gates: boolean, baselined?: boolean, baseline_reason?: string, stale?: string, input?: string, rerun?: string,
 *   attempts?: Attempt[]}} Case
 * @typedef {{name: string, version: string, runtime?: string}} Binding
 * @typedef {{name: string, version: string, digest: string, clauses: Clause[], spec_title?: string, spec_source?: string}} Suite
 * @typedef {{suite: Suite, binding: Binding, profile: {id: string}, selection?: string[], bless?: string,
 *   verdict: string, started: string, replayed?: boolean, rerun?: string, facts?: Record<string, unknown>,
 *   problems?: {message: string}[], warnings?: string[], cases: Case[], evidence?: Exchange[]}} Run
 * @typedef {{input: string, answers: [string, string, string][], alone: string | null, alike: number, known: boolean,
 *   capability: string | null, from: string}} Finding
 * @typedef {{id: string, measuredAt: string, suite?: string, binding?: string, replayed?: boolean,
 *   claims: {id: string, status: string, source: string, reason: string}[]}} Entry
 * @typedef {{suite: string, version: string | null, digest: string | null, verdict: string, without_mutant: string[],
 *   mutants: {name: string, breaks: string | null, result: string, case: string | null, noticed_by: string | null}[]}} Audit
 * @typedef {{id: string, title: string, blocks: number, mapped: number, claims: string[]}} Page
 * @typedef {{id: string, document: string, section: string, line: number, quote: string, checks: string[],
 *   boundary: string | null, needs?: string, guessed?: boolean, level?: string}} Block
 * @typedef {Node | string | false | null | undefined} Child
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @type {{report: {runs: Run[], unavailable?: {suite: string, binding: string, reason: string}[]}, tallies: string[],
 *   expectations: Record<string, Record<string, [string, string]>>, history: Entry[] | null, audits: Audit[],
 *   explored: {suite: string, bindings: Binding[], seed: number, tried: number, findings: Finding[]}[],
 *   earlier: Record<string, Record<string, {attempt: Attempt, exchanges: Exchange[]}>>,
 *   sources: Record<string, {grain: string, pages: Page[], blocks: Block[]}>}}
 */
const data = JSON.parse(byId("data").textContent ?? "");

const PAGE_SIZE = 100;
/** The keys of the URL that say what the drawer shows. */
const DRAWER_KEYS = ["case", "of", "about", "in"];
/** Controls, and marks that would reorder the text around them. */
const HIDDEN = /[^\P{Cc}\n\t]|[\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  const spell = (/** @type {string} */ mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`;
  for (const child of children) {
    if (child) made.append(typeof child === "string" ? child.replace(HIDDEN, spell) : child);
  }
  return made;
}

/** @param {string} kind */
function chip(kind, text = kind) {
  return element("span", { class: `chip ${kind.replace(/\W/g, "")}` }, text);
}

function state() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {Record<string, string>} changes The URL with these set, or removed if empty. */
function target(changes, from = state()) {
  for (const [name, value] of Object.entries(changes)) {
    if (value) from.set(name, value);
    else from.delete(name);
  }
  return `#${from}`;
}

/** @param {Record<string, string>} changes */
function go(changes, replaces = false) {
  history[replaces ? "replaceState" : "pushState"](null, "", target(changes));
  dispatchEvent(new Event("hashchange"));
}

/**
 * A link to a fresh view; or, if it names no view, to a drawer over the present one.
 * @param {Record<string, string>} changes
 * @param {...Child} children
 */
function link(changes, ...children) {
  const from = changes.view ? new URLSearchParams() : state();
  DRAWER_KEYS.forEach((key) => from.delete(key));
  return element("a", { href: target(changes, from) }, ...children);
}

/** @param {string} place A link if it is on the web, and otherwise text. */
function outside(place, text = place) {
  return /^https?:\/\//i.test(place) ? element("a", { href: place, rel: "noreferrer" }, text) : text;
}

/** @param {Binding} binding */
function versionOf({ version }) {
  return version === "unknown" ? "" : version;
}

/**
 * @param {string} kind
 * @param {Child[]} headings
 * @param {(Child | HTMLTableCellElement)[][]} rows
 */
function table(kind, headings, rows) {
  const cell = (/** @type {Child} */ child) => (child instanceof HTMLTableCellElement ? child : element("td", {}, child));
  const head = element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading)));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell))));
  return element("div", { class: "scroll" }, element("table", { class: kind }, element("thead", {}, head), body));
}

/**
 * One page of the items, with buttons for the others if there are any.
 * @template Item
 * @param {string} key Names the page number in the URL.
 * @param {Item[]} items
 * @param {(shown: Item[]) => Node} draw
 */
function paged(key, items, draw) {
  const pages = Math.max(1, Math.ceil(items.length / PAGE_SIZE));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(state().get(key))) || 1));
  const button = (/** @type {string} */ label, /** @type {number} */ to) => {
    const made = element("button", { type: "button", id: `${key}-${label}` }, label);
    made.disabled = to < 1 || to > pages;
    made.onclick = () => go({ [key]: String(to) });
    return made;
  };
  const pager = [button("Previous", page - 1), `Page ${page} of ${pages}`, button("Next", page + 1)];
  const shown = draw(items.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE));
  return element("div", {}, shown, pages > 1 && element("div", { class: "bar pager" }, ...pager));
}

/**
 * @template Item
 * @param {Iterable<Item>} items
 * @param {(item: Item) => string[]} keysOf
 */
function groupBy(items, keysOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const group = groups.get(key);
      if (group) group.push(item);
      else groups.set(key, [item]);
    }
  }
  return groups;
}

/** @param {Run} run */
function runName(run) {
  return `${run.suite.name}::${run.binding.name}`;
}

/** @param {Entry} entry */
function entryName(entry) {
  return `${entry.suite ?? "claims"}::${entry.binding ?? ""}`;
}

/** @param {Case} result */
function shownStatus(result) {
  if (result.stale) return "stale";
  if (result.flaky) return "flaky";
  return ["selection", "profile", "shard"].includes(result.obstacle ?? "") ? "not selected" : result.status;
}

/**
 * A member whose name came from a user, and so may be `constructor`.
 * @template Value
 * @param {Record<string, Value> | undefined} record
 * @param {string} name
 */
function own(record, name) {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}

/** What must all be found, in any order: each word of the search, and each phrase in quotes. */
function searchWords() {
  const found = (state().get("q") ?? "").toLowerCase().matchAll(/"([^"]+)"|\S+/g);
  return [...found].map(([word, phrase]) => phrase ?? word);
}

/** @param {string} placeholder It is built once for a view, so that typing keeps its focus. */
function searchBox(placeholder) {
  const search = element("input", { type: "search", id: "search", name: "q", placeholder });
  search.oninput = () => go({ q: search.value, page: "" }, true);
  const label = element("label", {}, "Search", search);
  const refresh = () => {
    const asked = state().get("q") ?? "";
    if (search.value !== asked) search.value = asked;
  };
  return { label, refresh };
}

/**
 * @param {string} label
 * @param {string} key
 * @param {Map<string, unknown[]>} groups What each choice would leave, given the other filters.
 */
function menu(label, key, groups) {
  const MOST_OFFERED = 200;
  const chosen = state().get(key) ?? "";
  const offered = [...groups].filter(([value]) => value).sort(([, a], [, b]) => b.length - a.length).slice(0, MOST_OFFERED);
  if (chosen && !offered.some(([value]) => value === chosen)) offered.push([chosen, groups.get(chosen) ?? []]);
  const options = offered.map(([value, group]) => element("option", { value }, `${value.slice(0, 90)} (${group.length})`));
  const select = element("select", { id: `filter-${key}`, name: key }, element("option", { value: "" }, "All"), ...options);
  select.value = chosen;
  select.onchange = () => go({ [key]: select.value, page: "" });
  return element("label", {}, label, select);
}
