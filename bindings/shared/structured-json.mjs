// Between the values of the npm package structured-headers and the JSON form of the structured field tests.
import { DisplayString, Token } from "structured-headers";

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

/**
 * @param {unknown} value
 * @returns {unknown}
 */
export function toJson(value) {
  if (Array.isArray(value) || value instanceof Map) return Array.from(value, toJson);
  if (value instanceof Token) return { __type: "token", value: value.toString() };
  if (value instanceof DisplayString) return { __type: "displaystring", value: value.toString() };
  if (value instanceof Date) return { __type: "date", value: value.getTime() / 1000 };
  if (value instanceof ArrayBuffer) return { __type: "binary", value: toBase32(new Uint8Array(value)) };
  return value;
}

/**
 * An item or an inner list.
 * @param {[any, [string, any][]]} member
 * @returns {any}
 */
export function memberFromJson([value, parameters]) {
  const content = Array.isArray(value) ? value.map(memberFromJson) : bareFromJson(value);
  return [content, new Map(parameters.map(([key, bare]) => [key, bareFromJson(bare)]))];
}

/** @param {[string, any][]} pairs */
export function dictionaryFromJson(pairs) {
  return new Map(pairs.map(([key, member]) => [key, memberFromJson(member)]));
}

/** @param {any} bare */
function bareFromJson(bare) {
  switch (bare.__type) {
    case "token":
      return new Token(bare.value);
    case "displaystring":
      return new DisplayString(bare.value);
    case "date":
      return new Date(bare.value * 1000);
    case "binary":
      return fromBase32(bare.value);
  }
  return bare;
}

/** @param {Uint8Array} bytes */
function toBase32(bytes) {
  const bits = Array.from(bytes, (byte) => byte.toString(2).padStart(8, "0")).join("");
  const groups = bits.match(/.{1,5}/g) ?? [];
  const digits = groups.map((group) => BASE32[parseInt(group.padEnd(5, "0"), 2)]).join("");
  return digits.padEnd(Math.ceil(digits.length / 8) * 8, "=");
}

/** @param {string} text */
function fromBase32(text) {
  const digits = Array.from(text.replaceAll("=", ""), (digit) => BASE32.indexOf(digit));
  const bits = digits.map((digit) => digit.toString(2).padStart(5, "0")).join("");
  return Uint8Array.from(bits.match(/.{8}/g) ?? [], (group) => parseInt(group, 2));
}
