// json-patch-tests, less the disabled records. An id is FILE/INDEX, counting from zero.
import { readJson, sameJson } from "./common.mjs";

/** @type {import("./common.mjs").Cases} */
export function* cases(adapter, corpus) {
  for (const file of ["tests.json", "spec_tests.json"]) {
    for (const [index, record] of readJson(corpus, file).entries()) {
      if ("patch" in record && !record.disabled) yield [`${file}/${index}`, () => passes(adapter, record)];
    }
  }
}

/** @type {(adapter: any, record: any) => boolean} */
function passes(adapter, record) {
  try {
    const answer = adapter.apply({ document: record.doc, patch: record.patch });
    return "expected" in record ? sameJson(answer, record.expected) : !("error" in record);
  } catch (error) {
    if (adapter.isRefusal(error)) return "error" in record;
    throw error;
  }
}
