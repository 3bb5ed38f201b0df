// What exploring found, and who stands alone on each finding.
/* global data, rows, element, link, table, paged, groupBy, code, versionOf */
/* exported findingsView */

/**
 * @param {Finding} found
 * @param {string} suite
 */
function findingPart(found, suite) {
  const notes = [
    found.alone ? `${found.alone} stands alone` : "No one stands alone",
    `${found.alike} like it`,
    found.known && "a case shows it too",
    found.capability && `set aside under ${found.capability}`,
  ];
  const cells = found.answers.map(([binding, kind, text]) => [binding === found.alone ? element("b", {}, binding) : binding, kind, code(text)]);
  const seed = element("span", { class: "id" }, found.from);
  const isHere = rows.some(({ run, result }) => result.id === found.from && run.suite.name === suite);
  return element(
    "section",
    { class: "finding" },
    element("h3", {}, notes.filter(Boolean).join("; ")),
    found.from && element("p", { class: "faint" }, "This input grew from the case ", isHere ? link({ case: found.from, in: suite }, seed) : seed),
    code(found.input || "(empty)"),
    table("stacked answers", ["Library", "Answer", ""], cells),
  );
}

function findingsView() {
  const parts = data.explored.flatMap(({ suite, bindings, seed, tried, findings }, at) => {
    const alone = groupBy(findings, (found) => (found.alone ? [found.alone] : []));
    const cells = bindings.map((binding) => [`${binding.name} ${versionOf(binding)}`, String(alone.get(binding.name)?.length ?? 0)]);
    return [
      element("h2", {}, `${suite}: ${findings.length} found in ${tried} inputs, seed ${seed}`),
      element("p", {}, "Only the spec can say who is right: a majority can be wrong."),
      cells.length > 0 && table("explored", ["Library that was explored", "Stands alone on"], cells),
      paged(`findings${at}`, findings, (shown) => element("div", {}, ...shown.map((found) => findingPart(found, suite)))),
    ];
  });
  return element("div", {}, ...parts);
}
