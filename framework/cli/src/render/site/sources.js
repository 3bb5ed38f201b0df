// The documents that clauses cite: each page, and each block or sentence with its results or the reason why it has none.
/* global data, rows, suites, element, chip, link, table, paged, state, groupBy, searchWords, searchBox, menu */
/* exported sourcesView */

/** A catalogue has claims about blocks, and any other suite has clauses about sentences. */
const [CLAIM, BLOCK] = Object.values(data.sources).some(({ grain }) => grain === "sentence") ? ["clause", "sentence"] : ["claim", "block"];
const CHECKED = `has a ${CLAIM}`;

/** Pages that claims cite come first. */
const documents = Object.entries(data.sources).flatMap(([suite, { pages, blocks }]) => {
  const byPage = groupBy(blocks, (block) => [block.document]);
  const sorted = [...pages].sort((a, b) => b.mapped - a.mapped || b.claims.length - a.claims.length);
  return sorted.map((page) => ({ suite, page, blocks: byPage.get(page.id) ?? [] }));
});
const resultsOf = groupBy(documents.length > 0 ? rows : [], (row) => row.result.clauses.map((id) => `${row.run.suite.name} ${id}`));
const allBlocks = documents.flatMap(({ suite, page, blocks }) =>
  blocks.map((block) => {
    const text = [page.title, block.id, block.section, block.quote, block.boundary, block.needs, ...block.checks].join("\n").toLowerCase();
    return { suite, page, block, text, reason: block.boundary ?? CHECKED };
  }),
);

/**
 * @param {string} suite
 * @param {string[]} claims
 */
function resultLinks(suite, claims) {
  return claims.flatMap((claim) => {
    const one = (/** @type {Row} */ { name, result, status }) =>
      element("p", {}, chip(status), " ", link({ case: result.id, of: name }, element("span", { class: "id" }, result.id)));
    return resultsOf.get(`${suite} ${claim}`)?.map(one) ?? [element("p", {}, chip("gap", "no case"), " ", link({ about: claim, in: suite }, claim))];
  });
}

/** @param {(typeof allBlocks)[number]} found */
function blockCells({ suite, page, block }) {
  const place = link({ view: "sources", document: page.id }, page.title);
  const why = [block.boundary, block.guessed && element("small", {}, "a guess from its words"), block.needs && element("small", {}, `Needs ${block.needs}`)];
  return [
    element("span", {}, place, element("small", {}, `line ${block.line}, ${block.section}`)),
    element("blockquote", {}, block.level && element("b", {}, `${block.level}: `), block.quote),
    element("div", {}, ...(block.boundary ? why : resultLinks(suite, block.checks))),
  ];
}

const blockSearch = searchBox("Search every page");
const [blockMenu, blockList] = [element("div", { class: "contents" }), element("div", {})];
const sourcesWhole = element("div", {}, element("div", { class: "bar", role: "search" }, blockSearch.label, blockMenu), blockList);

const capital = (/** @type {string} */ word) => word[0].toUpperCase() + word.slice(1);

function pagesPart() {
  const mapped = allBlocks.filter(({ reason }) => reason === CHECKED).length;
  const cells = (/** @type {(typeof documents)[number]} */ { page }) => [
    link({ view: "sources", document: page.id }, page.title),
    `${page.claims.length}`,
    `${page.mapped} of ${page.blocks}`,
  ];
  return [
    element("h2", {}, `${documents.length} pages: a ${CLAIM} cites ${mapped} of ${allBlocks.length} ${BLOCK}s`),
    element("p", { class: "faint" }, `This counts ${BLOCK}s, and says nothing of what passes.`),
    paged("page", documents, (shown) => table("pages", ["Page", `${capital(CLAIM)}s`, `${capital(BLOCK)}s that they cite`], shown.map(cells))),
  ];
}

/** @param {(typeof documents)[number]} opened The claims that cite a page, and nothing in it. */
function unplacedParts({ suite, page, blocks }) {
  const clauses = suites.find(({ name }) => name === suite)?.clauses ?? [];
  const unplaced = clauses.filter(({ id }) => page.claims.includes(id) && !blocks.some(({ checks }) => checks.includes(id)));
  const [lost, vague] = [unplaced.filter(({ quote }) => quote), unplaced.filter(({ quote }) => !quote).map(({ id }) => id)];
  const lostPart = (/** @type {Clause} */ { id, quote }) =>
    element("div", { class: "lost" }, element("p", { class: "notice" }, `The words that ${id} quotes have left this page.`), element("blockquote", {}, quote), ...resultLinks(suite, [id]));
  const summary = element("summary", {}, `${vague.length} ${CLAIM}s cite this page, but name no ${BLOCK} of it`);
  return [...lost.map(lostPart), vague.length > 0 && element("details", { id: "unplaced" }, summary, ...resultLinks(suite, vague))];
}

function sourcesView() {
  blockSearch.refresh();
  const [words, reason] = [searchWords(), state().get("reason")];
  const only = BLOCK === "sentence" && documents.length === 1 ? documents[0] : undefined;
  const opened = documents.find(({ page }) => page.id === state().get("document")) ?? only;
  // A search is of all the pages, wherever it begins.
  const searched = allBlocks.filter(({ page, text }) => (words.length > 0 ? words.every((word) => text.includes(word)) : !opened || page === opened.page));
  blockMenu.replaceChildren(menu(`Why it has no ${CLAIM}`, "reason", groupBy(searched, (found) => [found.reason])));
  const matching = searched.filter((found) => !reason || found.reason === reason);
  const within = words.length === 0 && opened;
  const blocksPart = () => [
    !only && element("p", {}, link({ view: "sources" }, "All pages")),
    within && element("h2", {}, within.page.title),
    ...(within ? unplacedParts(within) : []),
    element("p", { role: "status", id: "count", class: "faint" }, `${matching.length} of ${allBlocks.length} ${BLOCK}s`),
    paged("page", matching, (shown) => table("blocks stacked", ["Place", "Text", "Results, or why there are none"], shown.map(blockCells))),
  ];
  blockList.replaceChildren(element("div", {}, ...(opened || reason || words.length > 0 ? blocksPart() : pagesPart())));
  return sourcesWhole;
}
