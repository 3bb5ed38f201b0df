// The JSONPath Compliance Test Suite. A case passes when both its values and its paths are right.
import { readJson, sameJson } from "./common.mjs";

/** @type {import("./common.mjs").Cases} */
export function* cases(adapter, corpus) {
  for (const test of readJson(corpus, "cts.json").tests) yield [test.name, () => passes(adapter, test)];
}

/** @type {(adapter: any, test: any) => boolean} */
function passes(adapter, test) {
  const { selector, document = {}, invalid_selector: invalid = false } = test;
  try {
    const values = adapter.query({ selector, document });
    if (invalid) return false;
    const paths = adapter.paths({ selector, document });
    /** @type {{ results?: unknown[], results_paths?: unknown[] }} */
    const { results = [test.result], results_paths: resultsPaths = [test.result_paths] } = test;
    return results.some((result, index) => sameJson(values, result) && sameJson(paths, resultsPaths[index]));
  } catch (error) {
    if (adapter.isRefusal(error)) return invalid;
    throw error;
  }
}
