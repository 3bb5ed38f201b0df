// The cases that changed or that never pass, run by run, the newest first.
/* global data, element, chip, link, table, paged, groupBy, entryName */
/* exported historyView */

const RUNS_COMPARED = 30;

/** In the order in which they are listed. */
const COURSES = ["regressed", "changed otherwise", "always failed", "only missed a run"];
/** More cases than this that only missed a run are folded away. */
const GAPS_SHOWN = 10;

/**
 * A change is between the runs that judged the case, so that a partial run neither makes nor hides one.
 * @param {string[]} timeline The newest first.
 */
function courseOf(timeline) {
  const judged = timeline.filter((status) => !["gap", "skip", "skipped"].includes(status));
  if (judged[0] === "fail" && judged.includes("pass")) return [COURSES[0]];
  if (new Set(judged).size > 1) return [COURSES[1]];
  if (judged[0] === "fail") return [COURSES[2]];
  return new Set(timeline).size > 1 ? [COURSES[3]] : [];
}

function historyView() {
  const parts = [...groupBy(data.history ?? [], (entry) => [entryName(entry)])].flatMap(([name, all], at) => {
    const entries = all.slice(-RUNS_COMPARED).reverse();
    const statuses = entries.map((entry) => new Map(entry.claims.map((claim) => [claim.id, claim.status.toLowerCase()])));
    const timeline = (/** @type {string} */ id) => statuses.map((status) => status.get(id) ?? "gap");
    const ids = [...new Set(statuses.flatMap((status) => [...status.keys()]))];
    const byCourse = groupBy(ids, (id) => courseOf(timeline(id)));
    const groups = COURSES.map((course) => byCourse.get(course) ?? []);
    const folded = groups[3].length > GAPS_SHOWN ? groups[3] : [];
    const listed = groups.filter((group) => group !== folded).flat();
    const cells = (/** @type {string} */ id) => [
      element("th", { scope: "row" }, link({ case: id, of: name }, element("span", { class: "id" }, id))),
      ...timeline(id).map((status) => link({ case: id, of: name }, chip(status))),
    ];
    const heading = (/** @type {Entry} */ { measuredAt, replayed }) => {
      const isPresent = data.report.runs.some((run) => run.started === measuredAt);
      return element("span", {}, isPresent ? "This run" : measuredAt.slice(0, 10), element("small", {}, measuredAt.slice(11, 19), replayed && " (replayed)"));
    };
    const counts = COURSES.map((course, of) => `${groups[of].length} ${course}`).join(", ");
    const draw = (/** @type {string[]} */ shown) => table("timeline", ["Case", ...entries.map(heading)], shown.map(cells));
    return [
      element("h2", {}, name),
      element("p", { class: "faint" }, `Over the last ${entries.length} runs, of ${ids.length} cases: ${counts}. A gap is a run that lacks the case.`),
      paged(`history${at}`, listed, draw),
      folded.length > 0 && element("details", {}, element("summary", {}, "Some of the cases that only missed a run"), draw(folded.slice(0, GAPS_SHOWN))),
    ];
  });
  return element("div", {}, ...(parts.length > 0 ? parts : [element("p", { class: "notice" }, "The history is empty, which shows nothing.")]));
}
