// Runs a corpus against a library in one process, as its maintainer would: the time that Plumbline is measured against.
// Prints each case that does not pass, then the counts as PASS/FAIL/THREW. Failing cases do not change the exit status.

const SUITES = ["commonmark", "json-patch", "json-schema", "jsonpath", "toml"];

const [suite, name, corpus] = process.argv.slice(2);
if (process.argv.length !== 5 || !SUITES.includes(suite)) {
  console.error(`usage: node plain.mjs ${SUITES.join("|")} NAME CORPUS_DIR`);
  process.exit(1);
}

/** @type {[{ cases: import("./common.mjs").Cases }, unknown]} */
const [{ cases }, adapter] = await Promise.all([
  import(`./suite-${suite}.mjs`),
  import(`../../../../bindings/${suite}/${name}.mjs`),
]);

let [passed, failed, threw] = [0, 0, 0];
for (const [id, passes] of cases(adapter, corpus)) {
  try {
    if (passes()) {
      passed += 1;
      continue;
    }
    failed += 1;
  } catch {
    threw += 1;
  }
  console.log(id);
}
console.log(`${passed}/${failed}/${threw}`);
