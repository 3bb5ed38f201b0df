// What the suites' plain scripts share.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Each case is its id, and a function that runs it and says whether it passed.
 * @typedef {(adapter: any, corpus: string) => Iterable<[string, () => boolean]>} Cases
 */

/** @param {string[]} path */
export const readText = (...path) => readFileSync(join(...path), "utf8");

/** @param {string[]} path */
export const readJson = (...path) => JSON.parse(readText(...path));

/**
 * Whether two objects have the same keys, or two arrays the same length, with members that are the `same`.
 * @param {any} left
 * @param {any} right
 * @param {(left: any, right: any) => boolean} same
 */
export function sameMembers(left, right, same) {
  if (![left, right].every((side) => typeof side === "object" && side !== null)) return false;
  const keys = Object.keys(left);
  return (
    Array.isArray(left) === Array.isArray(right) &&
    keys.length === Object.keys(right).length &&
    keys.every((key) => Object.hasOwn(right, key) && same(left[key], right[key]))
  );
}

/**
 * Like isDeepStrictEqual, but -0 is 0 and prototypes do not count.
 * @type {(left: unknown, right: unknown) => boolean}
 */
export const sameJson = (left, right) => left === right || sameMembers(left, right, sameJson);
