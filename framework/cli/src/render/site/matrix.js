// The runs, and the matrix of implementations against clauses.
/* global data, element, chip, link, outside, table, paged, runName, chosenSuite, troublesPart, versionOf */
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
 * @param {string} label Stands for the column's heading on a narrow screen.
 */
function standing(run, clause, cited, label) {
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
  const stale = cited.filter(({ result }) => result.stale).length;
  if (stale) [status, mark] = ["stale", element("span", {}, mark, " ", chip("stale", `${stale} stale`))];
  const cell = link({ view: "cases", run: runName(run), clause: clause.id, status }, mark, ...notes);
  return element("td", { "data-label": label }, cell);
}

/** @param {Run[]} runs */
function runsTable(runs) {
  const facts = (/** @type {Run} */ run) =>
    Object.entries(run.facts ?? {}).map(([name, fact]) => element("small", { class: "id" }, `${name} ${JSON.stringify(fact)}`));
  const cells = runs.map((run) => [
    link({ view: "cases", run: runName(run) }, runName(run)),
    chip(run.verdict),
    element("span", {}, data.tallies[data.report.runs.indexOf(run)], facts(run).length > 0 && element("details", {}, element("summary", {}, "Facts"), ...facts(run))),
    element("span", { class: "faint" }, run.started),
  ]);
  return table("stacked", ["Implementation", "Gate", "Cases", "Time"], cells);
}

function matrixView() {
  const { suite, tabs } = chosenSuite("matrix");
  if (!suite) return element("div", {}, runsTable(data.report.runs));
  const { name, runs, clauses, citing } = suite;
  const hasProfiles = new Set(runs.map((run) => run.profile.id)).size > 1;
  const profile = (/** @type {Run} */ run) => hasProfiles && `profile ${run.profile.id}`;
  const heading = (/** @type {Run} */ run) =>
    element("span", {}, run.binding.name, element("small", {}, versionOf(run.binding)), element("small", {}, profile(run)));
  const cells = (/** @type {Clause} */ clause) => {
    const cited = citing.get(clause.id) ?? [];
    const label = (/** @type {Run} */ run) => [run.binding.name, profile(run)].filter(Boolean).join(", ");
    const cell = (/** @type {Run} */ run) => standing(run, clause, cited.filter((row) => row.run === run), label(run));
    return [clauseCell(name, clause, disagree(cited) && chip("disagree", "they disagree")), ...runs.map(cell)];
  };
  const tested = clauses.filter((clause) => citing.has(clause.id));
  const { version, spec_title, spec_source } = runs[0].suite;
  return element(
    "div",
    {},
    tabs,
    troublesPart(runs),
    element("h2", {}, `${name} ${version}`),
    element("p", { class: "faint", id: "spec" }, spec_source ? outside(spec_source, spec_title) : spec_title),
    hasProfiles && element("p", { class: "notice" }, "These columns ran different profiles, and so different cases."),
    paged("page", tested, (shown) => table("matrix", ["Clause", ...runs.map(heading)], shown.map(cells))),
    element("h2", {}, "Runs"),
    runsTable(runs),
  );
}
