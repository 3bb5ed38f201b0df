// The JSONPath corpus as a maintainer would run it under node:test, for the benchmark to set a binding against.
import { ok, throws } from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";

const { jsonpath, JSONPathError } = createRequire(new URL("../../../../bindings/", import.meta.url))("json-p3");
const { tests } = JSON.parse(readFileSync(`${process.env.PLUMBLINE_CORPUS}/cts.json`, "utf8"));

/** @type {(answer: unknown, allowed: unknown[]) => void} */
const isAmong = (answer, allowed) => ok(allowed.some((one) => isDeepStrictEqual(answer, one)));

for (const record of tests) {
  const query = () => jsonpath.query(record.selector, record.document ?? null);
  if (record.invalid_selector) {
    test(`query/${record.name}`, () => throws(query, JSONPathError));
    continue;
  }
  const paths = record.results_paths ?? [record.result_paths];
  test(`query/${record.name}`, () => isAmong(query().values(), record.results ?? [record.result]));
  test(`paths/${record.name}`, () => isAmong(query().paths({ form: "canonical" }), paths));
}
