// The runs, and the matrix of implementations against clauses.
/* global data, element, chip, link, table, paged, runName, chosenSuite */
/* exported clauseCell, matrixView */

/**
 * @param {string} suite
 * @param {Clause} clause
 * @param {...Child} marks
 */
function clauseCell(suite, clause, ...marks) {
  const name = link({ about: clause.id, in: suite }, element("b", {}, clause.id));
  return element("th", { scope: "row" }, name, " ", ...marks, element("small", {}, clause.text));
}

/** @param {Row[]} cited Whether some case passes in one implementation and fails in another. */
function disagree(cited) {
  const passed = new Set(cited.filter(({ result }) => result.status === "pass").map(({ result }) => result.id));
  return cited.some(({ result }) => result.status === "fail" && passed.has(result.id));
}

/**
 * A cell, which leads to the cases that give it its colour.
 * @param {Run} run
 * @param {Clause} clause
 * @param {Row[]} cited
 */
function standing(run, clause, cited) {
  // A case that fails for breaking another clause says nothing of this one.
  const about = cited.filter(({ result }) => (result.breaks ?? clause.id) === clause.id);
  const having = (/** @type {string} */ status) => about.filter(({ result }) => result.status === status);
  const [passed, failed, unsure] = ["pass", "fail", "unverifiable"].map((status) => having(status).length);
  const counts = {
    known: having("fail").filter(({ result }) => result.baseline_reason).length,
    advisory: having("fail").filter(({ result }) => !result.gates && !result.baseline_reason).length,
    skipped: cited.filter(({ status }) => status === "skip").length,
    "failed on another clause": cited.length - about.length,
  };
  const notes = Object.entries(counts).map(([word, count]) => count > 0 && element("small", {}, `${count} ${word}`));
  let [status, mark] = ["", passed ? chip("pass", `✓ ${passed}`) : chip("skip", "not run")];
  if (unsure) [status, mark] = [having("unverifiable")[0].status, chip("unverifiable", `? ${unsure} of ${passed + unsure}`)];
  if (failed) [status, mark] = [having("fail")[0].status, chip("fail", `✗ ${failed} of ${passed + failed + unsure}`)];
  const cell = link({ view: "cases", run: runName(run), clause: clause.id, status }, mark, ...notes);
  return element("td", { "data-label": run.binding.name }, cell);
}

function runsTable() {
  const facts = (/** @type {Run} */ run) =>
    Object.entries(run.facts ?? {}).map(([name, fact]) => element("small", { class: "id" }, `${name} ${JSON.stringify(fact)}`));
  const cells = data.report.runs.map((run, at) => [
    link({ view: "cases", run: runName(run) }, runName(run)),
    chip(run.verdict),
    element("span", {}, data.tallies[at], facts(run).length > 0 && element("details", {}, element("summary", {}, "Facts"), ...facts(run))),
    element("span", { class: "faint" }, run.started),
  ]);
  return table("stacked", ["Implementation", "Gate", "Cases", "Time"], cells);
}

function matrixView() {
  const { suite, tabs } = chosenSuite("matrix");
  if (!suite) return element("div", {}, runsTable());
  const { name, runs, clauses, citing } = suite;
  const heading = (/** @type {Run} */ run) =>
    element("span", {}, run.binding.name, element("small", {}, run.binding.version.replace(/^unknown$/, "")));
  const cells = (/** @type {Clause} */ clause) => {
    const cited = citing.get(clause.id) ?? [];
    const cell = (/** @type {Run} */ run) => standing(run, clause, cited.filter((row) => row.run === run));
    return [clauseCell(name, clause, disagree(cited) && chip("disagree", "they disagree")), ...runs.map(cell)];
  };
  const tested = clauses.filter((clause) => citing.has(clause.id));
  const matrix = [
    element("h2", {}, `${name} ${runs[0].suite.version}`),
    paged("page", tested, (shown) => table("matrix", ["Clause", ...runs.map(heading)], shown.map(cells))),
  ];
  const summary = [element("h2", {}, "Runs"), runsTable()];
  return element("div", {}, ...(tabs ? [...summary, tabs, ...matrix] : [...matrix, ...summary]));
}
