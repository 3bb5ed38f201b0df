// What became of each mutant.
/* global data, element, chip, link, table, paged */
/* exported auditView, auditedRun */

/** @param {Audit} audit A run of the very suite that was audited. */
function auditedRun(audit) {
  return data.report.runs.find(({ suite }) => suite.name === audit.suite && suite.digest === audit.digest);
}

/** @param {Audit} audit */
function whyNotCurrent(audit) {
  const namesake = data.report.runs.find(({ suite }) => suite.name === audit.suite);
  if (!namesake) return `This is an audit of ${audit.suite}, which is not in this report.`;
  if (!audit.digest) return `This audit does not say which version of ${audit.suite} it is of. Audit it again.`;
  return `This is an audit of other cases (${audit.suite} ${audit.version}) than those that ran (${namesake.suite.version}). Audit it again.`;
}

function auditView() {
  const parts = data.audits.flatMap((audit, at) => {
    const run = auditedRun(audit);
    const toClause = (/** @type {string} */ id) => (run ? link({ about: id, in: audit.suite }, id) : id);
    const toCase = (/** @type {string} */ id) => {
      const name = element("span", { class: "id" }, id);
      return run ? link({ case: id, in: audit.suite }, name) : name;
    };
    const cells = (/** @type {Audit["mutants"][number]} */ mutant) => [
      mutant.breaks ? toClause(mutant.breaks) : "any",
      mutant.name,
      chip(mutant.result),
      mutant.case ? toCase(mutant.case) : mutant.noticed_by && element("span", {}, toCase(mutant.noticed_by), " fails, but cites another clause"),
    ];
    const caught = audit.mutants.filter((mutant) => mutant.result === "caught").length;
    const written = audit.mutants.filter((mutant) => mutant.breaks).length;
    const ordered = [...audit.mutants].sort((a, b) => Number(a.result === "caught") - Number(b.result === "caught"));
    return [
      element("h2", {}, `${audit.suite}: ${caught} of ${audit.mutants.length} mutants caught `, run ? chip(audit.verdict) : chip("incomplete", "not current")),
      element("p", { class: "faint" }, `${written} written, ${audit.mutants.length - written} automatic`),
      !run && element("p", { class: "notice" }, whyNotCurrent(audit)),
      ...audit.without_mutant.map((clause) => element("p", { class: "notice" }, "No mutant breaks ", toClause(clause), ".")),
      paged(`audit${at}`, ordered, (shown) => table("stacked", ["Clause", "Mutant", "Result", "Caught by"], shown.map(cells))),
    ];
  });
  return element("div", {}, ...parts);
}
