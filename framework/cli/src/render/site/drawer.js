// The drawer: all that is known of one case, or of one clause.
/* global data, rows, suites, own, auditedRun, byId, element, chip, link, outside, table, state, go, runName, entryName */
/* exported code, updateDrawer */

const drawer = /** @type {HTMLDialogElement} */ (byId("drawer"));
drawer.addEventListener("close", () => (state().has("case") || state().has("about")) && go({ case: "", of: "", about: "", in: "" }));
// Not `onclick`, whose false would cancel every click in the drawer.
drawer.addEventListener("click", (/** @type {MouseEvent} */ event) => event.target === drawer && event.offsetX < 0 && drawer.close());

/**
 * @param {string} title
 * @param {...Child} children Left out, heading and all, if there are none.
 */
function part(title, ...children) {
  return children.some(Boolean) && element("section", {}, element("h3", {}, title), ...children);
}

/** @param {string | undefined} text */
function code(text, kind = "") {
  return text && element("pre", { class: kind, tabindex: "0" }, text);
}

/**
 * @param {Clause} clause
 * @param {Case} [result] A result that cites it.
 */
function clausePart(clause, result) {
  const revisions = result?.attempts?.at(-1)?.under?.split(", ") ?? [];
  const source = revisions.map((revision) => own(clause.revisions, revision)?.source).find(Boolean) ?? clause.source;
  const place = [clause.section, clause.measured_at].filter(Boolean).join(", ");
  return element(
    "div",
    { class: "clause" },
    element("p", {}, result && isBroken(clause, result) && chip("fail", "broken"), element("b", {}, ` ${clause.id} (${clause.level}) `), clause.text),
    clause.quote && element("blockquote", {}, clause.quote),
    clause.effect && element("p", {}, clause.effect),
    element("small", {}, source && outside(source), source && place && ", ", place),
  );
}

/**
 * Of several clauses, only the suite can say which a failure breaks.
 * @param {Clause} clause
 * @param {Case} result
 */
function isBroken(clause, { status, breaks, clauses }) {
  return status === "fail" && (breaks ?? (clauses.length === 1 && clauses[0])) === clause.id;
}

/** @param {Row} row */
function clausesPart({ run, result }, marks = true) {
  const cited = run.suite.clauses.filter(({ id }) => result.clauses.includes(id) || (marks && id === result.breaks));
  cited.sort((a, b) => Number(isBroken(b, result)) - Number(isBroken(a, result)));
  return part("Clauses", ...cited.map((clause) => clausePart(clause, marks ? result : undefined)));
}

/** @param {Row} row */
function resultLink({ status, result, name, run }) {
  return element("p", {}, chip(status), " ", link({ case: result.id, of: name }, run.binding.name));
}

/** @param {Exchange} exchange */
function exchangePart({ method, url, headers, body, status, response, error, time, duration_ms }) {
  const sent = Object.entries(headers ?? {}).map(([name, value]) => `${name}: ${value}\n`);
  const summary = element("summary", { class: "id" }, `${method} ${url} → ${error ?? status ?? ""} (${duration_ms} ms)`);
  return element("details", {}, summary, element("small", {}, time), code(`${sent.join("")}\n${body ?? ""}`.trim()), code(response));
}

/**
 * @param {Attempt} attempt
 * @param {string} title
 * @param {Exchange[]} evidence
 */
function attemptPart(attempt, title, evidence) {
  const seen = [attempt.expected && `expected ${attempt.expected}`, attempt.observed && `observed ${attempt.observed}`];
  const exchanges = (attempt.evidence ?? []).flatMap((id) => evidence.find((exchange) => exchange.id === id) ?? []);
  return part(
    title,
    element("p", {}, chip(attempt.status), " ", attempt.reason),
    attempt.diff ? code(attempt.diff, "diff") : code(seen.filter(Boolean).join("\n")),
    attempt.under && element("p", {}, `Under ${attempt.under}`),
    code(attempt.marked, "diff"),
    ...exchanges.map(exchangePart),
    code(attempt.log),
  );
}

/**
 * A run that lacks the case is a gap.
 * @param {string} name
 * @param {string} id
 */
function historyPart(name, id) {
  const entries = (data.history ?? []).filter((entry) => !entry.suite || entryName(entry) === name).reverse();
  const cells = entries.map((entry) => {
    const [then, failure] = [entry.claims.find((claim) => claim.id === id), own(data.earlier[entry.id], id)];
    const seen = failure && element("details", { class: "earlier" }, element("summary", {}, "What it saw"), attemptPart(failure.attempt, "Last attempt", failure.exchanges));
    const what = element("div", {}, then?.reason, element("small", {}, then?.source), seen);
    return [entry.measuredAt.slice(0, 19).replace("T", " "), chip(then?.status.toLowerCase() ?? "gap"), what];
  });
  return part("History", cells.length > 0 && table("timeline stacked", ["Time", "Status", "Reason"], cells));
}

/** @param {Row} row */
function commandPart({ run, result }) {
  const word = /^[\w./:+-]+$/.test(result.id) ? result.id : `'${result.id.replaceAll("'", "'\\''")}'`;
  const command = result.rerun ?? (run.rerun && run.rerun + word);
  const shown = code(command);
  if (!command || !shown) return false;
  const copy = element("button", { type: "button", id: "copy" }, "Copy");
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(shown);
    const copied = await navigator.clipboard?.writeText(command).then(() => true, () => false);
    copy.textContent = copied ? "Copied" : "Selected; press Ctrl+C";
  };
  return part("Run it again", shown, copy);
}

/** @param {string} id */
function titlePart(id) {
  return element("h2", { id: "drawer-title", class: "id" }, id);
}

/**
 * @param {string} id
 * @param {string | null} name
 */
function aboutClause(id, name) {
  const suite = suites.find((found) => found.name === name);
  const clause = suite?.clauses.find((found) => found.id === id);
  if (!suite || !clause) return [];
  const cases = new Set(suite.citing.get(id)?.map(({ result }) => result.id)).size;
  const audits = data.audits.filter((audit) => auditedRun(audit)?.suite.name === name);
  const mutants = audits.flatMap((audit) => audit.mutants).filter((mutant) => mutant.breaks === id);
  const none = clause.excluded ?? "No case cites it. Add one that names it under `clauses`, or give it `excluded` with the reason.";
  return [
    titlePart(id),
    clausePart(clause),
    part("Cases", cases ? link({ view: "cases", suite: suite.name, clause: id }, `Those that cite it: ${cases}`) : element("p", {}, none)),
    part("Mutants", ...mutants.map((mutant) => element("p", {}, chip(mutant.result), " ", mutant.name)), audits.length > 0 && mutants.length === 0 && element("p", {}, "None breaks it.")),
  ];
}

/**
 * @param {string} id
 * @param {string | null} name
 */
function aboutCase(id, name) {
  const everywhere = rows.filter(({ result }) => result.id === id);
  const row = everywhere.find((found) => !name || found.name === name);
  if (!row) {
    const isRemembered = data.history?.some((entry) => entryName(entry) === name && entry.claims.some((claim) => claim.id === id));
    return isRemembered ? [titlePart(id), element("p", {}, "This report lacks the case."), historyPart(name ?? "", id)] : [];
  }
  const { run, result } = row;
  const [input, expected] = own(data.expectations[run.suite.name], result.id) ?? [];
  const others = everywhere.filter((other) => other !== row && other.run.suite.name === run.suite.name);
  return [
    titlePart(result.id),
    element("p", {}, chip(row.status), " ", [result.kind, result.reason].filter(Boolean).join(": ")),
    element("small", {}, `${runName(run)}, ${run.replayed ? "last known, recorded" : "run"} at ${run.started}`),
    part("Baseline", ...[result.stale, result.baseline_reason].map((text) => text && element("p", {}, text))),
    clausesPart(row),
    part("Input", code(result.input ?? input)),
    part("Expectation", code(expected)),
    ...(result.attempts ?? []).map((attempt, at) => attemptPart(attempt, `Attempt ${at + 1}`, run.evidence ?? [])),
    part("Other implementations", ...others.map(resultLink)),
    historyPart(row.name, result.id),
    commandPart(row),
  ];
}

/**
 * A case as its suite has it, for a link that is about no implementation.
 * @param {string} id
 * @param {string} suite
 */
function aboutSuitesCase(id, suite) {
  const results = rows.filter(({ run, result }) => result.id === id && run.suite.name === suite);
  if (results.length === 0) return [];
  const [input, expected] = own(data.expectations[suite], id) ?? [];
  return [
    titlePart(id),
    clausesPart(results[0], false),
    part("Input", code(input)),
    part("Expectation", code(expected)),
    part("Results in this report", ...results.map(resultLink)),
  ];
}

function drawerContent() {
  const [id, suite] = [state().get("case"), state().get("in")];
  if (!id) return aboutClause(state().get("about") ?? "", suite);
  return suite ? aboutSuitesCase(id, suite) : aboutCase(id, state().get("of"));
}

function updateDrawer() {
  const content = drawerContent();
  if (content.length === 0) return drawer.close();
  const close = element("button", { type: "button" }, "Close");
  close.onclick = () => drawer.close();
  drawer.replaceChildren(close, element("div", {}, ...content));
  if (drawer.open) close.focus();
  else drawer.showModal();
}
