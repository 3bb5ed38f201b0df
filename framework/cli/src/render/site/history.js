// The cases that changed or that never pass, run by run, the newest first.
/* global data, element, chip, link, table, paged, groupBy, entryName */
/* exported historyView */

const RUNS_COMPARED = 30;

function historyView() {
  const parts = [...groupBy(data.history ?? [], (entry) => [entryName(entry)])].flatMap(([name, all], at) => {
    const entries = all.slice(-RUNS_COMPARED).reverse();
    const statuses = entries.map((entry) => new Map(entry.claims.map((claim) => [claim.id, claim.status.toLowerCase()])));
    const timeline = (/** @type {string} */ id) => statuses.map((status) => status.get(id) ?? "gap");
    const ids = [...new Set(statuses.flatMap((status) => [...status.keys()]))];
    const changed = ids.filter((id) => new Set(timeline(id)).size > 1);
    const failing = ids.filter((id) => timeline(id).every((status) => status === "fail"));
    const cells = (/** @type {string} */ id) => [
      element("th", { scope: "row" }, link({ case: id, of: name }, element("span", { class: "id" }, id))),
      ...timeline(id).map((status) => link({ case: id, of: name }, chip(status))),
    ];
    const heading = (/** @type {Entry} */ { measuredAt, replayed }) => {
      const isPresent = data.report.runs.some((run) => run.started === measuredAt);
      return element("span", {}, isPresent ? "This run" : measuredAt.slice(0, 10), element("small", {}, measuredAt.slice(11, 19), replayed && " (replayed)"));
    };
    const counts = `${changed.length} of ${ids.length} cases changed, and ${failing.length} always failed`;
    return [
      element("h2", {}, name),
      element("p", { class: "faint" }, `Over the last ${entries.length} runs, ${counts}. A gap is a run that lacks the case.`),
      paged(`history${at}`, [...changed, ...failing], (shown) => table("timeline", ["Case", ...entries.map(heading)], shown.map(cells))),
    ];
  });
  return element("div", {}, ...(parts.length > 0 ? parts : [element("p", { class: "notice" }, "The history is empty, which shows nothing.")]));
}
