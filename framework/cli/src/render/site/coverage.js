// Which clauses were put to the test, and which were not.
/* global element, chip, link, outside, table, paged, groupBy, tests, chosenSuite, clauseCell */
/* exported coverageView */

function coverageView() {
  const { suite, tabs } = chosenSuite("coverage");
  if (!suite) return element("p", { class: "notice" }, "No case is in this report.");
  const { name, clauses, citing } = suite;
  const count = (/** @type {Row[]} */ cited) => new Set(cited.map(({ result }) => result.id)).size;
  const cases = (/** @type {Clause} */ clause) => count(citing.get(clause.id) ?? []);
  const ran = (/** @type {Clause} */ clause) => count((citing.get(clause.id) ?? []).filter((row) => tests(row, clause)));
  const wasCutShort = (/** @type {Clause} */ clause) => citing.get(clause.id)?.some(({ result }) => result.status === "fail");
  const standing = (/** @type {Clause} */ clause) => {
    const toCases = { view: "cases", suite: name, clause: clause.id };
    if (ran(clause)) return link(toCases, `${ran(clause)} of ${cases(clause)} ran`);
    if (clause.excluded) return clause.excluded;
    if (wasCutShort(clause)) return link(toCases, chip("gap", "its cases failed on another clause"));
    if (cases(clause)) return link(toCases, chip("gap", `none of ${cases(clause)} ran`));
    return link({ about: clause.id, in: name }, chip("gap", "no case"));
  };
  const cells = (/** @type {Clause} */ clause) => [clauseCell(name, clause), clause.level, standing(clause)];
  const sources = [...groupBy(clauses, (clause) => (clause.source ? [clause.source.split("#")[0]] : []))].map(([source, of]) => [
    element("span", { class: "id" }, outside(source)),
    link({ view: "cases", suite: name, q: source }, `${of.filter(ran).length} of ${of.length}`),
  ]);
  const gapsFirst = [...clauses].sort((a, b) => Number(ran(a) > 0) - Number(ran(b) > 0));
  return element(
    "div",
    {},
    tabs,
    element("h2", {}, `${name}: ${clauses.filter(ran).length} of ${clauses.length} clauses were tested`),
    element("p", { class: "faint" }, "A clause was tested if, for some implementation, one of its cases passed, or failed on that clause."),
    sources.length > 0 && element("details", {}, element("summary", {}, "By source"), table("sources", ["Source", "Clauses tested"], sources)),
    paged("page", gapsFirst, (shown) => table("stacked", ["Clause", "Level", "Cases, or why none ran"], shown.map(cells))),
  );
}
