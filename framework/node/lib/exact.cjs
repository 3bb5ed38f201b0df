// JSON that says a value exactly, or not at all.

/** A function gave what cannot be sent as it is. */
class Inexact extends Error {}

const STRING_OR_NUMBER = /"(?:[^"\\]+|\\.)*"|-?\d[\d.eE+-]*/g;

/**
 * As JSON.parse, but an integer past 2^53 is a BigInt.
 * @param {string} text
 */
function parse(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  // Before Node 22 a reviver cannot see a number's digits, so each passes as a string that no text holds.
  const mark = `bigint ${Math.random()} `;
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/**
 * @param {any} value
 * @param {(string | number)[]} path
 * @returns {string}
 */
function stringify(value, path = []) {
  if (value === null || typeof value === "string" || typeof value === "boolean") return JSON.stringify(value);
  if (typeof value === "bigint") return String(value);
  if (Number.isFinite(value)) return Object.is(value, -0) ? "-0.0" : String(value);
  if (typeof value !== "object") throw inexact(describe(value), path);
  /** @param {string | number} key */
  const inner = (key) => {
    path.push(key);
    if (!(key in value)) throw inexact("a hole", path);
    const text = stringify(value[key], path);
    path.pop();
    return text;
  };
  if (Array.isArray(value)) return `[${Array.from(value.keys(), inner).join(",")}]`;
  if (!isPlain(value)) throw inexact(describe(value), path);
  if (Object.getOwnPropertySymbols(value).some((key) => Object.prototype.propertyIsEnumerable.call(value, key))) {
    throw inexact("a key that is a symbol", path);
  }
  const members = Object.keys(value).map((key) => `${JSON.stringify(key)}:${inner(key)}`);
  return `{${members.join(",")}}`;
}

/**
 * Under jest there are two `Object`s, so this cannot ask for one of them.
 * @param {object} value
 */
function isPlain(value) {
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** @param {any} value */
function describe(value) {
  if (value === undefined || value === null || typeof value === "number") return String(value);
  return typeof value === "object" ? `an instance of ${value.constructor?.name}` : `a ${typeof value}`;
}

/**
 * @param {string} what
 * @param {(string | number)[]} path
 */
function inexact(what, path) {
  const pointer = path.map((key) => `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
  return new Inexact(`the result has ${what} at ${pointer ? `\`${pointer}\`` : "the top"}, which JSON cannot say exactly`);
}

module.exports = { describe, Inexact, parse, stringify };
