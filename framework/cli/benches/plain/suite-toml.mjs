// toml-test, for a decoder of TOML 1.1.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeUtf8 } from "../../../../bindings/shared/adapter.mjs";
import { readJson, readText, sameMembers } from "./common.mjs";

const MOMENT = /^(\d{4}-\d\d-\d\dT)?(\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d)?$/;

/** @type {import("./common.mjs").Cases} */
export function* cases(adapter, corpus) {
  /** @param {string} id */
  function passes(id) {
    const valid = id.startsWith("valid/");
    const document = decodeUtf8(readFileSync(join(corpus, "tests", `${id}.toml`)));
    if (document === undefined) return !valid;
    try {
      const answer = adapter.decode(document);
      return valid && sameTagged(readJson(corpus, "tests", `${id}.json`), answer);
    } catch (error) {
      if (adapter.isRefusal(error)) return !valid;
      throw error;
    }
  }

  for (const path of readText(corpus, "tests", "files-toml-1.1.0").split("\n")) {
    if (!path.endsWith(".toml")) continue;
    const id = path.slice(0, -".toml".length);
    yield [id, () => passes(id)];
  }
}

/** @type {(expected: any, answer: any) => boolean} */
function sameTagged(expected, answer) {
  if (typeof expected.type !== "string") return sameMembers(expected, answer, sameTagged);
  return expected.type === answer.type && meaning(expected) === meaning(answer);
}

/**
 * A value that is equal for any two spellings that upstream takes as equal.
 * @param {{ type: string, value: string }} leaf
 */
function meaning({ type, value }) {
  if (type === "string" || type === "integer" || type === "date-local") return value;
  const lower = value.toLowerCase();
  if (type === "bool") return lower;
  if (type === "float") return lower.endsWith("nan") ? "nan" : Number(lower.replace("inf", "Infinity"));
  const moment = MOMENT.exec(value.toUpperCase().replace(" ", "T"));
  if (!moment) return value;
  const [, date = "", time, fraction = "", offset] = moment;
  const seconds = offset ? Date.parse(date + time + offset) : date + time;
  return `${seconds}.${fraction.slice(0, 9).padEnd(9, "0")}`;
}
