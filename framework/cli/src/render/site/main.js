// Shows the view that the URL names.
/* global data, rows, byId, element, link, state, go, runName, updateDrawer */
/* global matrixView, casesView, coverageView, sourcesView, auditView, findingsView, historyView */

/** @type {Map<string, () => HTMLElement>} */
const views = new Map([["matrix", matrixView], ["cases", casesView], ["coverage", coverageView]]);
if (Object.keys(data.sources).length > 0) views.set("sources", sourcesView);
if (data.audits.length > 0) views.set("audit", auditView);
if (data.explored.length > 0) views.set("findings", findingsView);
if (data.history) views.set("history", historyView);

const tabs = new Map([...views.keys()].map((name) => [name, link({ view: name }, name[0].toUpperCase() + name.slice(1))]));
byId("tabs").append(...tabs.values());

const notices = data.report.runs.flatMap((run) => {
  const recorded = run.replayed ? [`last known state, from a recording made at ${run.started}`] : [];
  const texts = [...recorded, ...(run.problems ?? []).map(({ message }) => message), ...(run.warnings ?? [])];
  return texts.map((text) => `${runName(run)}: ${text}`);
});
notices.push(...(data.report.unavailable ?? []).map(({ suite, binding, reason }) => `${suite}::${binding}: ${reason}`));
byId("notices").append(...notices.map((text) => element("p", { class: "notice" }, text)));

const excused = rows.filter(({ run, result }) => run.verdict === "pass" && result.status === "fail");
if (excused.length > 0) {
  const known = excused.filter(({ result }) => result.baseline_reason).length;
  const reasons = [known && `a baseline lists ${known}`, excused.length > known && `${excused.length - known} break only advice that the profile does not gate on`];
  const failures = link({ view: "cases", status: "fail" }, excused.length === 1 ? "1 failure" : `${excused.length} failures`);
  byId("notices").append(element("p", { class: "notice", id: "excused" }, "The gate passes over ", failures, `: ${reasons.filter(Boolean).join(", and ")}.`));
}

/** @type {string | undefined} The URL that the view was drawn for. Opening a drawer leaves the view, and its focus, alone. */
let drawn;

function show() {
  const asked = state();
  ["case", "of", "about", "in"].forEach((key) => asked.delete(key));
  if (drawn !== asked.toString()) {
    const before = new URLSearchParams(drawn);
    const isElsewhere = [...new Set([...before.keys(), ...asked.keys()])].some((key) => key !== "q" && before.get(key) !== asked.get(key));
    drawn = asked.toString();
    const focused = document.activeElement?.id;
    const name = views.has(asked.get("view") ?? "") ? (asked.get("view") ?? "") : "matrix";
    tabs.forEach((tab, its) => (its === name ? tab.setAttribute("aria-current", "page") : tab.removeAttribute("aria-current")));
    const view = (views.get(name) ?? matrixView)();
    if (!view.isConnected) byId("view").replaceChildren(view);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    if (isElsewhere) scrollTo(0, 0);
  }
  updateDrawer();
}

byId("theme").onclick = () => {
  const chosen = document.documentElement.dataset.theme;
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = isDark ? "light" : "dark";
};

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement || state().has("case") || state().has("about")) return;
  event.preventDefault();
  if (state().get("view") !== "sources") go({ view: "cases" });
  byId("search").focus();
});
addEventListener("hashchange", show);
show();
