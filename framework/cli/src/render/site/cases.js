// The list of cases, with its filters and its search.
/* global data, element, chip, link, table, paged, state, go, groupBy, runName, shownStatus */
/* exported rows, casesView */

/** @typedef {{run: Run, name: string, result: Case, status: string, text: string}} Row */

const REASONS_OFFERED = 200;

/** @type {Row[]} Each with all its own text in lower case, so that a search only scans. */
const rows = data.report.runs.flatMap((run) => {
  const name = runName(run);
  const described = new Map(Object.entries(data.expectations[run.suite.name] ?? {}));
  const evidence = new Map((run.evidence ?? []).map((exchange) => [exchange.id, exchange]));
  return run.cases.map((result) => {
    const status = shownStatus(result);
    const parts = [name, result.id, status, result.kind, result.reason, result.baseline_reason, result.stale];
    parts.push(result.input, ...(described.get(result.id) ?? []));
    for (const attempt of result.attempts ?? []) {
      parts.push(attempt.reason, attempt.expected, attempt.observed, attempt.diff, attempt.log);
      for (const id of attempt.evidence ?? []) {
        const exchange = evidence.get(id);
        parts.push(exchange?.url, exchange?.body, exchange?.response);
      }
    }
    return { run, name, result, status, text: parts.join("\n").toLowerCase() };
  });
});

/** @param {Row} row */
function reasonOf(row) {
  return row.result.baseline_reason ?? row.result.reason ?? "";
}

function matchingRows() {
  const [query, status, suite, run, reason, clause] = ["q", "status", "suite", "run", "reason", "clause"].map(
    (name) => state().get(name) ?? "",
  );
  const words = query.toLowerCase().trim();
  const mentions = (/** @type {Clause} */ cited) => Object.values(cited).join("\n").toLowerCase().includes(words);
  const found = new Map(data.report.runs.map((of) => [of, new Set(of.suite.clauses.filter(mentions).map(({ id }) => id))]));
  return rows.filter(
    (row) =>
      (!status || row.status === status) &&
      (!suite || row.run.suite.name === suite) &&
      (!run || row.name === run) &&
      (!reason || reasonOf(row) === reason) &&
      (!clause || row.result.clauses.includes(clause)) &&
      (row.text.includes(words) || row.result.clauses.some((id) => found.get(row.run)?.has(id))),
  );
}

/**
 * @param {string} label
 * @param {string} key
 * @param {(row: Row) => string[]} valuesOf
 */
function menu(label, key, valuesOf) {
  const groups = [...groupBy(rows, valuesOf)].filter(([value]) => value).sort(([, a], [, b]) => b.length - a.length);
  const option = (/** @type {[string, Row[]]} */ [value, group]) =>
    element("option", { value }, `${value.slice(0, 90)} (${group.length})`);
  const options = groups.slice(0, key === "reason" ? REASONS_OFFERED : undefined).map(option);
  const select = element("select", { id: `filter-${key}`, name: key }, element("option", { value: "" }, "All"), ...options);
  select.onchange = () => go({ [key]: select.value, page: "" });
  return element("label", {}, label, select);
}

/** @type {{whole: HTMLElement, bar: HTMLElement, list: HTMLElement} | undefined} Built once, so that typing keeps its focus. */
let casesParts;

function buildCasesParts() {
  const search = element("input", { type: "search", id: "search", name: "q", placeholder: "Press / to search everything" });
  search.oninput = () => go({ q: search.value, page: "" }, true);
  const bar = element(
    "div",
    { class: "bar", role: "search" },
    element("label", {}, "Search", search),
    menu("Status", "status", (row) => [row.status]),
    menu("Suite", "suite", (row) => [row.run.suite.name]),
    menu("Implementation", "run", (row) => [row.name]),
    menu("Clause", "clause", (row) => row.result.clauses),
    menu("Reason", "reason", (row) => [reasonOf(row)]),
  );
  const list = element("div", {});
  return { whole: element("div", {}, bar, list), bar, list };
}

function casesView() {
  const { whole, bar, list } = (casesParts ??= buildCasesParts());
  for (const control of bar.querySelectorAll("input, select")) {
    const field = /** @type {HTMLInputElement} */ (control);
    const value = state().get(field.name) ?? "";
    if (field.value !== value) field.value = value;
  }
  const matching = matchingRows();
  const cells = (/** @type {Row} */ { name, result, status }) => [
    element("span", {}, chip(status), result.baseline_reason && element("small", {}, "known")),
    link({ case: result.id, of: name }, element("span", { class: "id" }, result.id)),
    element("span", { class: "faint" }, name),
    (result.stale ?? result.reason)?.slice(0, 240),
  ];
  list.replaceChildren(
    element("p", { role: "status", id: "count", class: "faint" }, `${matching.length} of ${rows.length} cases`),
    paged("page", matching, (shown) => table("cases", ["Status", "Case", "Implementation", "Reason"], shown.map(cells))),
  );
  return whole;
}
