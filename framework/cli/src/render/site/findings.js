// What exploring found, and who stands alone on each finding.
/* global data, element, table, paged, groupBy, code */
/* exported findingsView */

/** @param {Finding} found */
function findingPart(found) {
  const notes = [
    found.alone ? `${found.alone} stands alone` : "No one stands alone",
    `${found.alike} like it`,
    found.known && "a case shows it too",
    found.capability && `set aside under ${found.capability}`,
  ];
  const cells = found.answers.map(([binding, kind, text]) => [binding === found.alone ? element("b", {}, binding) : binding, kind, code(text)]);
  const title = element("h3", {}, notes.filter(Boolean).join("; "));
  return element("section", { class: "finding" }, title, code(found.input || "(empty)"), table("", ["Binding", "Answer", ""], cells));
}

function findingsView() {
  const parts = data.explored.flatMap(({ suite, seed, tried, findings }, at) => {
    const loners = [...groupBy(findings, (found) => (found.alone ? [found.alone] : []))].map(([name, its]) => [name, String(its.length)]);
    return [
      element("h2", {}, `${suite}: ${findings.length} found in ${tried} inputs, seed ${seed}`),
      element("p", {}, "Only the spec can say who is right: a majority can be wrong."),
      loners.length > 0 && table("", ["Binding", "Stands alone on"], loners),
      paged(`findings${at}`, findings, (shown) => element("div", {}, ...shown.map(findingPart))),
    ];
  });
  return element("div", {}, ...parts);
}
