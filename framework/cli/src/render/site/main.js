// Shows the view that the URL names.
/* global data, rows, suites, DRAWER_KEYS, byId, element, link, state, go, runName, updateDrawer */
/* global overviewView, matrixView, casesView, coverageView, sourcesView, auditView, findingsView, historyView */

/** @type {Map<string, () => HTMLElement>} */
const views = new Map(suites.length > 1 ? [["suites", overviewView]] : []);
views.set("matrix", matrixView).set("cases", casesView).set("coverage", coverageView);
if (Object.keys(data.sources).length > 0) views.set("sources", sourcesView);
if (data.audits.length > 0) views.set("audit", auditView);
if (data.explored.length > 0) views.set("findings", findingsView);
if (data.history) views.set("history", historyView);

const tabs = new Map([...views.keys()].map((name) => [name, link({ view: name }, name[0].toUpperCase() + name.slice(1))]));
byId("tabs").append(...tabs.values());

const worstFirst = [...data.report.runs].sort((a, b) => Number(a.verdict === "pass") - Number(b.verdict === "pass"));
const notices = worstFirst.flatMap((run) => {
  const recorded = run.replayed ? [`last known state, from a recording made at ${run.started}`] : [];
  const texts = [...recorded, ...(run.problems ?? []).map(({ message }) => message), ...(run.warnings ?? [])];
  return texts.map((text) => `${runName(run)}: ${text}`);
});
notices.push(...(data.report.unavailable ?? []).map(({ suite, binding, reason }) => `${suite}::${binding}: ${reason}`));
const NOTICES_SHOWN = 3;
const [first, rest] = [notices.slice(0, NOTICES_SHOWN), notices.slice(NOTICES_SHOWN)].map((texts) => texts.map((text) => element("p", { class: "notice" }, text)));
byId("notices").append(...first, ...(rest.length > 0 ? [element("details", {}, element("summary", {}, `${rest.length} more notices`), ...rest)] : []));

const excused = rows.filter(({ run, result }) => run.verdict === "pass" && result.status === "fail");
if (excused.length > 0) {
  const known = excused.filter(({ result }) => result.baseline_reason).length;
  const reasons = [known && `a baseline lists ${known}`, excused.length > known && `${excused.length - known} break only advice that the profile does not gate on`];
  const failures = link({ view: "cases", status: "fail" }, excused.length === 1 ? "1 failure" : `${excused.length} failures`);
  byId("notices").append(element("p", { class: "notice", id: "excused" }, "The gate passes over ", failures, `: ${reasons.filter(Boolean).join(", and ")}.`));
}

/** @type {string | undefined} The URL that the view was drawn for. Opening a drawer leaves the view, and its focus, alone. */
let drawn;

/** @type {Map<string | undefined, number>} How far each view had been scrolled when it was left. */
const places = new Map();

function askedView() {
  const asked = state();
  DRAWER_KEYS.forEach((key) => asked.delete(key));
  return asked;
}

for (const event of ["scroll", "click"]) {
  addEventListener(event, () => drawn === askedView().toString() && places.set(drawn, scrollY), { capture: true, passive: true });
}

function show() {
  const asked = askedView();
  // Only an entry that Back or Forward has come to again bears this mark.
  const isReturn = history.state === "seen";
  if (!isReturn) history.replaceState("seen", "");
  if (drawn !== asked.toString()) {
    const before = new URLSearchParams(drawn);
    const isElsewhere = [...new Set([...before.keys(), ...asked.keys()])].some((key) => key !== "q" && before.get(key) !== asked.get(key));
    drawn = asked.toString();
    const focused = document.activeElement?.id;
    const usual = views.has("suites") && !asked.has("suite") ? "suites" : "matrix";
    const name = [...views.keys()].find((known) => known === asked.get("view")) ?? usual;
    tabs.forEach((tab, its) => (its === name ? tab.setAttribute("aria-current", "page") : tab.removeAttribute("aria-current")));
    const view = (views.get(name) ?? matrixView)();
    if (!view.isConnected) byId("view").replaceChildren(view);
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    const place = isReturn ? places.get(drawn) : undefined;
    if (place !== undefined) scrollTo(0, place);
    else if (isElsewhere && !isReturn) scrollTo(0, 0);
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
