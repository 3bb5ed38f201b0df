// A tree of parse5, in the dump that html5lib-tests uses.
import { defaultTreeAdapter as nodes, html } from "parse5";

/** @import { DefaultTreeAdapterTypes as Tree } from "parse5" */

/** The namespaces, by the prefix that the format puts before an element's name. */
const NAMESPACES = new Map([
  ["svg ", html.NS.SVG],
  ["math ", html.NS.MATHML],
  ["", html.NS.HTML],
]);
const PREFIXES = new Map(Array.from(NAMESPACES, ([prefix, namespace]) => [namespace, prefix]));

/** @param {Tree.ParentNode} root */
export function dump(root) {
  const barred = children(root).map((line) => `| ${line}\n`);
  return barred.join("");
}

/**
 * The element that the format writes as `td` or `svg path`.
 * @param {string} written
 */
export function elementNamed(written) {
  const start = written.indexOf(" ") + 1;
  const namespace = NAMESPACES.get(written.slice(0, start));
  if (!namespace) throw new RangeError(`${written} is in no known namespace`);
  return nodes.createElement(written.slice(start), namespace, []);
}

/**
 * @param {Tree.ParentNode} parent
 * @returns {string[]}
 */
function children(parent) {
  return parent.childNodes.flatMap(lines);
}

/** @param {Tree.ChildNode} node */
function lines(node) {
  if (nodes.isTextNode(node)) return [`"${node.value}"`];
  if (nodes.isCommentNode(node)) return [`<!-- ${node.data} -->`];
  if (nodes.isDocumentTypeNode(node)) {
    const ids = node.publicId || node.systemId ? ` "${node.publicId}" "${node.systemId}"` : "";
    return [`<!DOCTYPE ${node.name}${ids}>`];
  }
  const content = "content" in node ? ["content", ...indented(children(node.content))] : [];
  const inside = [...attributes(node), ...content, ...children(node)];
  return [`<${PREFIXES.get(node.namespaceURI)}${node.tagName}>`, ...indented(inside)];
}

/** @param {Tree.Element} element */
function attributes({ attrs }) {
  const values = new Map(attrs.map(({ prefix, name, value }) => [prefix ? `${prefix} ${name}` : name, value]));
  return [...values.keys()].sort().map((name) => `${name}="${values.get(name)}"`);
}

/** @param {string[]} lines */
function indented(lines) {
  return lines.map((line) => `  ${line}`);
}
