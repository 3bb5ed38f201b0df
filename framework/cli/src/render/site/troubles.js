// What failed and why, which is the first thing that a reader asks.
/* global rows, element, chip, link, table, runName */
/* exported troublesPart, troublesOf */

const TROUBLES_SHOWN = 10;

/** @param {Row} row */
function stopsTheGate({ result }) {
  const isUnsettled = result.status === "unverifiable" && result.obstacle !== "unavailable";
  const isNew = !result.baselined && (result.status === "fail" ? result.gates : isUnsettled);
  return isNew || Boolean(result.stale) || result.obstacle === "budget";
}

/** @param {Run[]} runs */
function troublesOf(runs) {
  return rows.filter((row) => runs.includes(row.run) && stopsTheGate(row));
}

/** @param {Row} row */
function troubleCells({ run, name, result, status }, namesRun = false) {
  const clause = run.suite.clauses.find(({ id }) => id === (result.breaks ?? result.clauses[0]));
  const excuse = result.baseline_reason ? `Known: ${result.baseline_reason}` : !result.gates && "This is only advice in this profile.";
  const why = [
    (result.stale ?? result.reason)?.slice(0, 240),
    clause && element("small", {}, `${clause.id}: ${clause.text}`),
    !result.stale && excuse && element("small", {}, excuse),
  ];
  const id = link({ case: result.id, of: name }, element("span", { class: "id" }, result.id));
  return [chip(status), element("span", {}, id, namesRun && element("small", {}, run.binding.name)), element("div", {}, ...why)];
}

/** @param {Run[]} runs Of one suite. With only one, the failures that the gate passes over are told too. */
function troublesPart(runs) {
  const stopping = troublesOf(runs);
  const isExcused = (/** @type {Row} */ row) => row.run === runs[0] && row.result.status === "fail" && !stopsTheGate(row);
  const all = [...stopping, ...(runs.length === 1 ? rows.filter(isExcused) : [])];
  if (all.length === 0) return false;
  const cells = all.slice(0, TROUBLES_SHOWN).map((row) => troubleCells(row, runs.length > 1));
  const next = all.at(TROUBLES_SHOWN);
  const stale = stopping.find(({ result }) => result.stale)?.run;
  return element(
    "section",
    { id: "troubles" },
    element("h2", {}, stopping.length > 0 ? "What stops the gate" : "What failed, without stopping the gate"),
    table("stacked", ["Status", "Case", "Why"], cells),
    next && element("p", {}, link({ view: "cases", suite: next.run.suite.name, status: next.status }, `And ${all.length - TROUBLES_SHOWN} more`)),
    stale?.bless && element("p", {}, `The baseline of ${runName(stale)} is out of date. If the change is meant: `, element("span", { class: "id" }, stale.bless)),
  );
}
