// The drawer: all that is known of one case.
/* global data, rows, byId, element, chip, link, table, state, go, runName, entryName */
/* exported updateDrawer */

const drawer = /** @type {HTMLDialogElement} */ (byId("drawer"));
drawer.addEventListener("close", () => state().has("case") && go({ case: "", of: "" }));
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

/** @param {Clause} clause */
function clausePart(clause) {
  const source = [clause.source, clause.section, clause.measured_at].filter(Boolean).join(", ");
  const quote = clause.quote && element("blockquote", {}, clause.quote);
  return element("div", {}, element("p", {}, element("b", {}, `${clause.id} (${clause.level}) `), clause.text), quote, clause.effect && element("p", {}, clause.effect), element("small", {}, source));
}

/** @param {Exchange} exchange */
function exchangePart({ method, url, headers, body, status, response, error, time }) {
  const sent = Object.entries(headers ?? {}).map(([name, value]) => `${name}: ${value}\n`);
  const summary = element("summary", { class: "id" }, `${method} ${url} → ${error ?? status ?? ""}`);
  return element("details", {}, summary, element("small", {}, time), code(`${sent.join("")}\n${body ?? ""}`.trim()), code(response));
}

/**
 * @param {Attempt} attempt
 * @param {number} at
 * @param {Run} run
 */
function attemptPart(attempt, at, run) {
  const seen = [attempt.expected && `expected ${attempt.expected}`, attempt.observed && `observed ${attempt.observed}`];
  const exchanges = (attempt.evidence ?? []).flatMap((id) => run.evidence?.find((exchange) => exchange.id === id) ?? []);
  return part(
    `Attempt ${at + 1}`,
    element("p", {}, chip(attempt.status), " ", attempt.reason),
    attempt.diff ? code(attempt.diff, "diff") : code(seen.filter(Boolean).join("\n")),
    attempt.under && element("p", {}, `Under ${attempt.under}`),
    code(attempt.marked, "diff"),
    ...exchanges.map(exchangePart),
    code(attempt.log),
  );
}

/** @param {Row} row A run that lacks the case is a gap. */
function historyPart({ name, result }) {
  const entries = (data.history ?? []).filter((entry) => !entry.suite || entryName(entry) === name);
  const cells = entries.map((entry) => {
    const then = entry.claims.find(({ id }) => id === result.id);
    return [entry.measuredAt, chip(then?.status.toLowerCase() ?? "gap"), then?.source, then?.reason];
  });
  return part("History", cells.length > 0 && table("timeline", ["Time", "Status", "Source", "Reason"], cells));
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

function updateDrawer() {
  const [id, name] = [state().get("case"), state().get("of")];
  const everywhere = id ? rows.filter(({ result }) => result.id === id) : [];
  const row = everywhere.find((found) => !name || found.name === name);
  if (!row) return drawer.close();
  const { run, result } = row;
  const described = data.expectations[run.suite.name];
  const [input, expected] = described && Object.hasOwn(described, result.id) ? described[result.id] : [];
  const others = everywhere.filter((other) => other !== row && other.run.suite.name === run.suite.name);
  const elsewhere = (/** @type {Row} */ other) =>
    element("p", {}, chip(other.status), " ", link({ of: other.name }, other.run.binding.name));
  const close = element("button", { type: "button" }, "Close");
  close.onclick = () => drawer.close();
  const content = [
    element("h2", { id: "drawer-title", class: "id" }, result.id),
    element("p", {}, chip(row.status), " ", [result.kind, result.reason].filter(Boolean).join(": ")),
    element("small", {}, `${runName(run)}, ${run.replayed ? "last known, recorded" : "run"} at ${run.started}`),
    part("Baseline", ...[result.stale, result.baseline_reason].map((text) => text && element("p", {}, text))),
    part("Clauses", ...run.suite.clauses.filter((clause) => clause.id === result.breaks || result.clauses.includes(clause.id)).map(clausePart)),
    part("Input", code(result.input ?? input)),
    part("Expectation", code(expected)),
    ...(result.attempts ?? []).map((attempt, at) => attemptPart(attempt, at, run)),
    part("Other implementations", ...others.map(elsewhere)),
    historyPart(row),
    commandPart(row),
  ];
  drawer.replaceChildren(close, element("div", {}, ...content));
  if (drawer.open) close.focus();
  else drawer.showModal();
}
