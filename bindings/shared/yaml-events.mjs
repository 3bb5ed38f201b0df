// The documents of the npm package yaml, which has no events of its own, in the notation of the YAML test suite.
import { isAlias, isMap, isPair, isScalar, isSeq } from "yaml";

/** @type {Record<string, string>} */
const STYLES = { PLAIN: ":", QUOTE_SINGLE: "'", QUOTE_DOUBLE: '"', BLOCK_LITERAL: "|", BLOCK_FOLDED: ">" };
const EMPTY = "=VAL :";
const ESCAPES = new Map(Object.entries({ "\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r", "\b": "\\b" }));

/** @param {import("yaml").Document.Parsed[]} documents */
export function notation(documents) {
  const lines = ["+STR", ...documents.flatMap(documentEvents), "-STR"];
  return lines.map((line) => `${line}\n`).join("");
}

/** @param {import("yaml").Document.Parsed} document */
function documentEvents({ directives, contents }) {
  const body = events(contents);
  // The library makes a document of a lone `...`. In the grammar, one that has no `---` cannot be empty.
  if (!directives.docStart && body[0] === EMPTY) return [];
  const start = directives.docStart ? "+DOC ---" : "+DOC";
  const end = directives.docEnd ? "-DOC ..." : "-DOC";
  return [start, ...body, end];
}

/**
 * @param {unknown} node
 * @returns {string[]}
 */
function events(node) {
  // A key that has no value has no node for it either.
  if (node === null) return [EMPTY];
  if (isAlias(node)) return [`=ALI *${node.source}`];
  if (isPair(node)) return [...events(node.key), ...events(node.value)];
  if (isScalar(node)) return [`=VAL${properties(node)} ${STYLES[node.type ?? "PLAIN"]}${escaped(node.source ?? "")}`];
  if (isMap(node)) return [`+MAP${node.flow ? " {}" : ""}${properties(node)}`, ...node.items.flatMap(events), "-MAP"];
  if (isSeq(node)) return [`+SEQ${node.flow ? " []" : ""}${properties(node)}`, ...node.items.flatMap(events), "-SEQ"];
  throw new TypeError(`the notation has no ${node}`);
}

/** @param {{ anchor?: string, tag?: string }} node */
function properties({ anchor, tag }) {
  return (anchor ? ` &${anchor}` : "") + (tag ? ` <${tag}>` : "");
}

/** @param {string} text */
function escaped(text) {
  return Array.from(text, (character) => ESCAPES.get(character) ?? character).join("");
}
