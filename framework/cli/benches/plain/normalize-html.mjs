// Removes the differences between two pieces of HTML that CommonMark's own runner ignores.
import { characterEntitiesHtml4 } from "../../../../bindings/node_modules/character-entities-html4/index.js";

const BLOCK_TAGS = new Set(
  `article aside blockquote body button canvas caption col colgroup dd div dl dt embed fieldset figcaption figure
  footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe li map object ol output p pre progress script section
  style table tbody td textarea tfoot th thead tr ul video`.split(/\s+/),
);
/** @type {Record<string, string>} */
const ESCAPES = { "<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;" };
const REFERENCE = /&(?<reference>#[0-9]+|#[xX][0-9a-fA-F]+|[a-zA-Z][a-zA-Z0-9]*);/g;
const TOKEN = new RegExp(
  [
    /(?<verbatim><!--.*?-->|<!\[CDATA\[.*?\]\]>|<[!?][^>]*>)/,
    /<(?<closing>\/?)(?<tag>[a-zA-Z][^\s/>]*)(?<attributes>(?:"[^"]*"|'[^']*'|[^"'>])*)>/,
    REFERENCE,
    /(?<text>.[^<&]*)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gs",
);
const ATTRIBUTE = /([^\s/=]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S*))?/g;

/** @param {string} html */
export function normalize(html) {
  let output = "";
  let inPre = false;
  // The tag that the previous token was, if it was one, and whether that ended an element.
  let [lastTag, lastEnded] = ["", false];
  for (const { 0: source, groups: token = {} } of html.matchAll(TOKEN)) {
    const tag = token.tag?.toLowerCase() ?? "";
    if (tag) {
      const closing = token.closing !== "";
      if (BLOCK_TAGS.has(tag) && !(closing && tag === "pre")) output = output.trimEnd();
      if (tag === "pre") inPre = !closing;
      output += closing ? `</${tag}>` : `<${tag}${normalizeAttributes(token.attributes)}>`;
      lastEnded = closing || token.attributes.endsWith("/");
    } else if (token.text) {
      let text = lastTag === "br" ? token.text.replace(/^\n+/, "") : token.text;
      if (!inPre) {
        text = text.replace(/\s+/g, " ");
        if (BLOCK_TAGS.has(lastTag)) text = lastEnded ? text.trim() : text.trimStart();
      }
      output += text;
    } else if (token.verbatim) {
      output += source;
    } else {
      const character = referent(token.reference);
      output += character === undefined ? source : escape(character);
    }
    lastTag = tag;
  }
  return output;
}

/**
 * Upstream decodes HTML 5's names too in a value. The spec's examples do not depend on that.
 * @param {string} source
 */
function normalizeAttributes(source) {
  const attributes = [...source.matchAll(ATTRIBUTE)].map(([, name, value]) => {
    if (!value) return ` ${name.toLowerCase()}`;
    const unquoted = /^["']/.test(value) ? value.slice(1, -1) : value;
    const decoded = unquoted.replace(REFERENCE, (reference, entity) => referent(entity) ?? reference);
    return ` ${name.toLowerCase()}="${escape(decoded)}"`;
  });
  return attributes.sort().join("");
}

/** @param {string} name */
function referent(name) {
  if (name[0] !== "#") return Object.hasOwn(characterEntitiesHtml4, name) ? characterEntitiesHtml4[name] : undefined;
  const code = Number(`0${name.slice(1)}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

/** @param {string} text */
function escape(text) {
  return text.replace(/[<>&"]/g, (character) => ESCAPES[character]);
}
