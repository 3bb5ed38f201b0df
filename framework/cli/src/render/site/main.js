// Shows the view that the URL names.
/* global data, byId, element, link, state, go, runName, updateDrawer */
/* global matrixView, casesView, coverageView, auditView, findingsView, historyView */

/** @type {Map<string, () => HTMLElement>} */
const views = new Map([["matrix", matrixView], ["cases", casesView], ["coverage", coverageView]]);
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

/** @type {string | undefined} The URL that the view was drawn for. Opening a drawer leaves the view, and its focus, alone. */
let drawn;

function show() {
  const asked = state();
  ["case", "of"].forEach((key) => asked.delete(key));
  if (drawn !== asked.toString()) {
    drawn = asked.toString();
    const focused = document.activeElement?.id;
    const name = views.has(asked.get("view") ?? "") ? (asked.get("view") ?? "") : "matrix";
    tabs.forEach((tab, own) => (own === name ? tab.setAttribute("aria-current", "page") : tab.removeAttribute("aria-current")));
    const view = (views.get(name) ?? matrixView)();
    if (!view.isConnected) byId("view").replaceChildren(view);
    if (focused) document.getElementById(focused)?.focus();
  }
  updateDrawer();
}

byId("theme").onclick = () => {
  const chosen = document.documentElement.dataset.theme;
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = isDark ? "light" : "dark";
};

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement || state().has("case")) return;
  event.preventDefault();
  go({ view: "cases" });
  byId("search").focus();
});
addEventListener("hashchange", show);
show();
