// Each spec of a report, with its libraries ranked by what they pass.
/* global suites, element, chip, link, outside, table, groupBy, runName, shownStatus, troublesOf, versionOf */
/* exported overviewView */

/** @type {[RegExp, string][]} By the first word of what a library ran on. */
const LANGUAGES = [
  [/^(node|deno|bun)\b/i, "JavaScript"],
  [/^(c?python|pypy)\b/i, "Python"],
  [/^rustc?\b/i, "Rust"],
  [/^go\s*\d/i, "Go"],
];

/** @param {Run} run */
function scoreOf(run) {
  const selected = run.cases.filter((result) => shownStatus(result) !== "not selected");
  const having = (/** @type {string} */ status) => selected.filter((result) => result.status === status).length;
  return { run, all: selected.length, passed: having("pass"), failed: having("fail"), skipped: having("skip") };
}

/** @param {Run[]} runs Of one profile and selection, so that their counts can be compared. */
function ranking(runs) {
  const scores = runs.map(scoreOf).sort((a, b) => b.passed - a.passed);
  const cells = scores.map(({ run, all, passed, failed, skipped }) => {
    const rank = 1 + scores.findIndex((other) => other.passed === passed);
    const runtime = run.binding.runtime ?? "";
    const language = LANGUAGES.find(([word]) => word.test(runtime))?.[1];
    const counts = { failed, skipped, unverifiable: all - passed - failed - skipped };
    const rest = Object.entries(counts).filter(([, count]) => count > 0).map(([word, count]) => `${count} ${word}`);
    const meter = element("meter", { value: String(passed), max: String(all || 1), "aria-hidden": "true" });
    const why = troublesOf([run]).at(0)?.result;
    return [
      `${rank}.`,
      element("span", {}, link({ view: "cases", run: runName(run) }, run.binding.name), ` ${versionOf(run.binding)}`),
      element("span", {}, language ?? runtime, language && element("small", {}, runtime)),
      element("span", {}, chip(run.verdict), why && element("small", {}, link({ case: why.id, of: runName(run) }, "why"))),
      element("span", {}, meter, ` ${passed} of ${all}`, element("small", {}, rest.join(", "))),
    ];
  });
  return table("stacked ranking", ["Rank", "Library", "Language", "Gate", "Cases passed"], cells);
}

/** @param {(typeof suites)[number]} suite */
function specPart({ name, runs }) {
  const { spec_title, spec_source } = runs[0].suite;
  const groups = groupBy(runs, (run) => [[`Profile ${run.profile.id || "default"}`, ...(run.selection ?? [])].join(", only ")]);
  const isPlain = groups.size === 1 && groups.has("Profile default");
  return element(
    "section",
    { class: "spec" },
    element("h2", {}, link({ view: "matrix", suite: name }, name)),
    element("p", { class: "faint" }, spec_source ? outside(spec_source, spec_title) : spec_title),
    ...[...groups].flatMap(([title, group]) => [!isPlain && element("h3", {}, title), ranking(group)]),
  );
}

function overviewView() {
  const note = "Libraries are ranked by the cases that they pass. A gate passes over the failures that a baseline lists. A suite's name opens its matrix.";
  return element("div", {}, element("p", { class: "faint" }, note), ...suites.map(specPart));
}
