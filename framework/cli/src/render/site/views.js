// The matrix, the coverage, the audit and the history.
/* global data, rows, element, chip, link, table, paged, groupBy, runName, entryName */
/* exported matrixView, coverageView, auditView, historyView */

const RUNS_COMPARED = 30;

/** Each suite, with its runs and the rows that cite each of its clauses. */
const suites = [...groupBy(rows, (row) => [row.run.suite.name])].map(([name, ofSuite]) => {
  const runs = data.report.runs.filter((run) => run.suite.name === name);
  return { name, runs, clauses: runs[0].suite.clauses, citing: groupBy(ofSuite, (row) => row.result.clauses) };
});

/**
 * @param {Clause} clause
 * @param {...Child} marks
 */
function clauseCell(clause, ...marks) {
  return element("th", { scope: "row" }, element("b", {}, clause.id), " ", ...marks, element("small", {}, clause.text));
}

/** @param {Row[]} cited Whether some case passes in one implementation and fails in another. */
function disagree(cited) {
  const passed = new Set(cited.filter(({ result }) => result.status === "pass").map(({ result }) => result.id));
  return cited.some(({ result }) => result.status === "fail" && passed.has(result.id));
}

/** @param {Row[]} cited */
function standing(cited) {
  const count = (/** @type {string} */ status) => cited.filter(({ result }) => result.status === status).length;
  const [passed, failed, unsure] = ["pass", "fail", "unverifiable"].map(count);
  const skipped = cited.filter(({ status }) => status === "skip").length;
  const note = skipped > 0 && element("small", {}, `${skipped} skipped`);
  if (failed) return [chip("fail", `✗ ${failed} of ${passed + failed + unsure}`), note];
  if (unsure) return [chip("unverifiable", `? ${unsure} of ${passed + unsure}`), note];
  return passed ? [chip("pass", `✓ ${passed}`), note] : [chip("skip")];
}

function matrixView() {
  const matrices = suites.flatMap(({ name, runs, clauses, citing }, at) => {
    const heading = (/** @type {Run} */ run) =>
      element("span", {}, run.binding.name, element("small", {}, run.binding.version.replace(/^unknown$/, "")));
    const cells = (/** @type {Clause} */ clause) => {
      const cited = citing.get(clause.id) ?? [];
      const cell = (/** @type {Run} */ run) =>
        link({ view: "cases", run: runName(run), clause: clause.id }, ...standing(cited.filter((row) => row.run === run)));
      return [clauseCell(clause, disagree(cited) && chip("disagree", "they disagree")), ...runs.map(cell)];
    };
    const tested = clauses.filter((clause) => citing.has(clause.id));
    return [
      element("h2", {}, `${name} ${runs[0].suite.version}`),
      paged(`matrix${at}`, tested, (shown) => table("matrix", ["Clause", ...runs.map(heading)], shown.map(cells))),
    ];
  });
  const summary = data.report.runs.map((run, at) => [
    link({ view: "cases", run: runName(run) }, runName(run)),
    chip(run.verdict),
    element("span", {}, data.tallies[at], ...Object.entries(run.facts ?? {}).map(([name, fact]) => element("small", { class: "id" }, `${name} ${JSON.stringify(fact)}`))),
    run.started,
  ]);
  const note = element("p", { class: "faint" }, "A gate passes on failures that its baseline lists; the matrix still shows them.");
  return element("div", {}, ...matrices, element("h2", {}, "Runs"), table("", ["Implementation", "Gate", "Cases", "Time"], summary), note);
}

function coverageView() {
  const parts = suites.flatMap(({ name, runs, clauses, citing }, at) => {
    const cases = (/** @type {Clause} */ clause) => (citing.get(clause.id) ?? []).filter((row) => row.run === runs[0]).length;
    const isTested = (/** @type {Clause} */ clause) => cases(clause) > 0 && !clause.excluded;
    const cells = (/** @type {Clause} */ clause) => [
      clauseCell(clause),
      clause.level,
      isTested(clause) ? link({ view: "cases", suite: name, clause: clause.id }, `${cases(clause)}`) : (clause.excluded ?? chip("gap", "no case")),
    ];
    const sources = [...groupBy(clauses, (clause) => (clause.source ? [clause.source.split("#")[0]] : []))].map(([source, of]) => [
      link({ view: "cases", suite: name, q: source }, element("span", { class: "id" }, source)),
      `${of.filter(isTested).length} of ${of.length}`,
    ]);
    const pages = Object.hasOwn(data.pages, name) ? data.pages[name].map((page) => [page.title, `${page.mapped} of ${page.blocks}`]) : [];
    return [
      element("h2", {}, `${name}: ${clauses.filter(isTested).length} of ${clauses.length} clauses are tested`),
      pages.length > 0 && table("pages", ["Source page", "Blocks that a claim cites"], pages),
      sources.length > 0 && table("sources", ["Source", "Claims that can be tested"], sources),
      paged(`coverage${at}`, clauses, (shown) => table("", ["Clause", "Level", "Cases, or why there are none"], shown.map(cells))),
    ];
  });
  return element("div", {}, ...parts);
}

function auditView() {
  const parts = data.audits.flatMap((audit, at) => {
    const caught = audit.mutants.filter((mutant) => mutant.result === "caught").length;
    const cells = (/** @type {Audit["mutants"][number]} */ mutant) => [
      mutant.breaks ?? "any",
      mutant.name,
      chip(mutant.result),
      mutant.case && link({ case: mutant.case }, element("span", { class: "id" }, mutant.case)),
    ];
    const ordered = [...audit.mutants].sort((a, b) => Number(a.result === "caught") - Number(b.result === "caught"));
    return [
      element("h2", {}, `${audit.suite}: ${caught} of ${audit.mutants.length} mutants caught `, chip(audit.verdict)),
      ...audit.without_mutant.map((clause) => element("p", { class: "notice" }, `No mutant breaks ${clause}.`)),
      paged(`audit${at}`, ordered, (shown) => table("", ["Clause", "Mutant", "Result", "Caught by"], shown.map(cells))),
    ];
  });
  return element("div", {}, ...parts);
}

function historyView() {
  const parts = [...groupBy(data.history ?? [], (entry) => [entryName(entry)])].flatMap(([name, all], at) => {
    const entries = all.slice(-RUNS_COMPARED);
    const statuses = entries.map((entry) => new Map(entry.claims.map((claim) => [claim.id, claim.status.toLowerCase()])));
    const timeline = (/** @type {string} */ id) => statuses.map((status) => status.get(id) ?? "gap");
    const ids = [...new Set(statuses.flatMap((status) => [...status.keys()]))];
    const changed = ids.filter((id) => new Set(timeline(id)).size > 1);
    const cells = (/** @type {string} */ id) => [link({ case: id, of: name }, element("span", { class: "id" }, id)), ...timeline(id).map((status) => chip(status))];
    const headings = entries.map((entry) => element("span", {}, entry.measuredAt.slice(0, 10), element("small", {}, entry.measuredAt.slice(11), entry.replayed && " (replayed)")));
    return [
      element("h2", {}, name),
      element("p", { class: "faint" }, `Over the last ${entries.length} runs, ${changed.length} of ${ids.length} cases changed. A gap is a run that lacks the case.`),
      paged(`history${at}`, changed, (shown) => table("timeline", ["Case", ...headings], shown.map(cells))),
    ];
  });
  return element("div", {}, ...(parts.length > 0 ? parts : [element("p", { class: "notice" }, "The history is empty, which shows nothing.")]));
}
