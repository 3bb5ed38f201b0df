// The required cases of the JSON Schema Test Suite, draft 2020-12. An id is FILE/GROUP/TEST, counting from zero.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readRemotes } from "../../../../bindings/shared/validators.mjs";
import { readJson } from "./common.mjs";

/** @type {import("./common.mjs").Cases} */
export function* cases(adapter, corpus) {
  const compile = adapter.compiler(readRemotes(corpus));
  const folder = join(corpus, "tests", "draft2020-12");
  const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
  for (const file of files.sort()) {
    for (const [groupIndex, { schema, tests }] of readJson(folder, file).entries()) {
      /** @type {((instance: unknown) => boolean) | undefined} */
      let validate;
      for (const [testIndex, { data, valid }] of tests.entries()) {
        // Compiled within a case, so that an exception counts against it.
        yield [`${file}/${groupIndex}/${testIndex}`, () => (validate ??= compile(schema))(data) === valid];
      }
    }
  }
}
