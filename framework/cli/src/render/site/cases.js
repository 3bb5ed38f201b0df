// The list of cases, with its filters and its search.
/* global data, element, chip, link, table, paged, state, groupBy, runName, shownStatus, searchWords, searchBox, menu */
/* exported rows, suites, tests, chosenSuite, casesView */

/** @typedef {{run: Run, name: string, result: Case, status: string, text: string}} Row */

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

/** Each suite, with its runs and the rows that cite each of its clauses. */
const suites = [...groupBy(rows, (row) => [row.run.suite.name])].map(([name, ofSuite]) => {
  const runs = data.report.runs.filter((run) => run.suite.name === name);
  return { name, runs, clauses: runs[0].suite.clauses, citing: groupBy(ofSuite, clausesOf) };
});

/** @param {Row} row */
function clausesOf({ result }) {
  return result.breaks && !result.clauses.includes(result.breaks) ? [...result.clauses, result.breaks] : result.clauses;
}

/**
 * Whether a case passed or failed, and that says something of this clause.
 * @param {Row} row
 * @param {Clause} clause
 */
function tests({ result }, clause) {
  return ["pass", "fail"].includes(result.status) && (result.breaks ?? clause.id) === clause.id;
}

/** @param {string} view The suite that the URL names, or else the first that fails; and links to the others. */
function chosenSuite(view) {
  const fails = (/** @type {(typeof suites)[number]} */ { runs }) => runs.some((run) => run.verdict !== "pass");
  const suite = suites.find(({ name }) => name === state().get("suite")) ?? suites.find(fails) ?? suites.at(0);
  const tab = (/** @type {(typeof suites)[number]} */ other) => {
    const made = link({ view, suite: other.name }, other.name);
    if (other === suite) made.setAttribute("aria-current", "page");
    return made;
  };
  return { suite, tabs: suites.length > 1 && element("nav", { "aria-label": "Suites", class: "bar" }, ...suites.map(tab)) };
}

/** @type {[string, string, (row: Row) => string[]][]} */
const FILTERS = [
  ["Status", "status", (row) => [row.status]],
  ["Suite", "suite", (row) => [row.run.suite.name]],
  ["Implementation", "run", (row) => [row.name]],
  ["Clause", "clause", clausesOf],
  ["Reason", "reason", (row) => [reasonOf(row)]],
];

function searchedRows() {
  let found = rows;
  for (const word of searchWords()) {
    const mentions = (/** @type {Clause} */ cited) => Object.values(cited).join("\n").toLowerCase().includes(word);
    const citing = new Map(data.report.runs.map((of) => [of, new Set(of.suite.clauses.filter(mentions).map(({ id }) => id))]));
    found = found.filter((row) => row.text.includes(word) || row.result.clauses.some((id) => citing.get(row.run)?.has(id)));
  }
  return found;
}

const caseSearch = searchBox("Press / to search everything");
const [caseMenus, caseList] = [element("div", { class: "contents" }), element("div", {})];
const casesWhole = element("div", {}, element("div", { class: "bar", role: "search" }, caseSearch.label, caseMenus), caseList);

function casesView() {
  caseSearch.refresh();
  const [searched, asked] = [searchedRows(), state()];
  const active = FILTERS.flatMap(([, key, valuesOf]) => (asked.get(key) ? [{ key, valuesOf, value: asked.get(key) ?? "" }] : []));
  const without = (/** @type {string} */ left) => {
    const others = active.filter(({ key }) => key !== left);
    return searched.filter((row) => others.every(({ valuesOf, value }) => valuesOf(row).includes(value)));
  };
  caseMenus.replaceChildren(...FILTERS.map(([label, key, valuesOf]) => menu(label, key, groupBy(without(key), valuesOf))));
  const matching = without("");
  const cells = (/** @type {Row} */ { name, result, status }) => [
    element("span", {}, chip(status), result.baseline_reason && element("small", {}, "known")),
    link({ case: result.id, of: name }, element("span", { class: "id" }, result.id)),
    element("span", { class: "faint" }, name),
    (result.stale ?? result.reason)?.slice(0, 240),
  ];
  caseList.replaceChildren(
    element("p", { role: "status", id: "count", class: "faint" }, `${matching.length} of ${rows.length} cases`),
    paged("page", matching, (shown) => table("cases", ["Status", "Case", "Implementation", "Reason"], shown.map(cells))),
  );
  return casesWhole;
}
