// What differs between node:test, vitest and jest.

/**
 * @typedef {object} Host
 * @property {string} command The one that runs its tests.
 * @property {(name: string, body: (context?: any) => unknown) => void} add
 * @property {((name: string, body: () => unknown) => void) | undefined} addFailing Adds a test that passes only if it throws.
 * @property {((name: string) => void) | undefined} addSkipped For a runner that cannot skip a test once it has begun.
 * @property {(context: any, reason: string) => void} skip
 * @property {(context: any, reason: string) => void} known
 * @property {(body: () => void) => void} after Runs after the last test, whatever the filter.
 * @property {(text: string) => void} print
 */

/**
 * @param {any} test
 * @param {number | undefined} seconds
 * @returns {Host}
 */
function hostOf(test, seconds) {
  if (typeof test !== "function") throw new TypeError("give `test`, from node:test, vitest or jest");
  const timeout = seconds === undefined ? undefined : seconds * 1000;
  if (test.failing && !test.concurrent) throw new TypeError("give plain `test`, since cases run one at a time");
  if (test.failing) return underJest(test, timeout);
  return test.fails ? underVitest(test, timeout) : underNode(test, timeout);
}

/** @type {(test: any, timeout: number | undefined) => Host} */
const underNode = (test, timeout) => ({
  command: "node --test",
  add: (name, body) => void test(name, { timeout }, body),
  addFailing: undefined,
  addSkipped: undefined,
  skip: (context, reason) => context.skip(reason),
  known: (context, reason) => context.todo(reason),
  after: (body) => require("node:test").after(body),
  print: (text) => console.log(text),
});

/** @type {(test: any, timeout: number | undefined) => Host} */
const underVitest = (test, timeout) => ({
  command: "npx vitest run",
  add: (name, body) => test(name, (/** @type {unknown} */ context) => body(context), timeout),
  addFailing: (name, body) => test.fails(name, () => body(), timeout),
  addSkipped: undefined,
  skip: (context, reason) => context.skip(reason),
  known: () => {},
  after: afterAllOf(test),
  print: (text) => console.log(text),
});

/** @type {(test: any, timeout: number | undefined) => Host} */
const underJest = (test, timeout) => ({
  command: "npx jest",
  // A function that has a parameter is taken to want a callback.
  add: (name, body) => test(name, () => body(), timeout),
  addFailing: (name, body) => test.failing(name, () => body(), timeout),
  addSkipped: (name) => test.skip(name, () => {}),
  skip: (_, reason) => process.stdout.write(`skipped: ${reason}\n`),
  known: () => {},
  after: afterAllOf(test),
  // Its console would add a stack to each line.
  print: (text) => process.stdout.write(`${text}\n`),
});

/**
 * @param {any} test
 * @returns {Host["after"]}
 */
function afterAllOf(test) {
  // Before version 4, vitest offers it only as a global, or where it keeps its exports for tests in source files.
  const afterAll = test.afterAll ?? Reflect.get(globalThis, "afterAll") ?? Reflect.get(globalThis, "__vitest_index__")?.afterAll;
  if (!afterAll) throw new Error("the runner's `afterAll` is needed; pass --globals to vitest, or --injectGlobals to jest");
  return (body) => afterAll(() => body());
}

module.exports = { hostOf };
