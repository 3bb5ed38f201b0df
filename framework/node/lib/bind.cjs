// Makes a test of each case of a binding, and one of its gate.
const { fileURLToPath } = require("node:url");
const { Companion } = require("./companion.cjs");
const { hostOf } = require("./hosts.cjs");
const { Responder } = require("./responder.cjs");
const { serve } = require("./serve.cjs");

/** @typedef {import("./companion.cjs").Verdict} Verdict */

/** @type {typeof import("../index").bind} */
function bind(suite, binding) {
  if (process.argv[2] === "--adapter") return void serve(binding);
  const responder = new Responder(binding);
  const host = hostOf(binding.test, binding.timeout);
  const { name, corpus, cases, baseline, profile, options } = binding;
  const opening = { suite, file: callersFile(), command: host.command, name, corpus, cases, baseline, profile, options };
  const companion = new Companion(opening, responder);
  const prefix = `${companion.plan.suite}::${companion.plan.name}::`;
  const progress = watchExit();

  /** @param {number} index */
  function run(index) {
    progress.isOpen = true;
    responder.thrown = undefined;
    return companion.case(index);
  }

  /**
   * @param {Verdict} verdict
   * @param {unknown} [context]
   */
  function show({ status, message = "", summary }, context) {
    if (summary) host.print(summary);
    if (status === "skip") host.skip(context, message);
    else if (status === "known") host.known(context, message);
    else if (status !== "pass") throw failure(message, summary ? undefined : responder.thrown);
  }

  /**
   * The runner turns this test over, so it throws only for the known failure, and returns for any other result.
   * @param {number} index
   */
  async function expectKnown(index) {
    /** @type {Verdict} */
    const verdict = await (async () => run(index))().catch((error) => ({ status: "fail", message: String(error) }));
    if (verdict.status === "known") throw failure(verdict.message ?? "", undefined);
    host.print(`${prefix}${companion.plan.cases[index].id}\n${verdict.message}`);
  }

  for (const [index, { id, skip, known }] of companion.plan.cases.entries()) {
    if (skip !== undefined && host.addSkipped) host.addSkipped(prefix + id);
    else if (known !== undefined && host.addFailing) host.addFailing(prefix + id, () => expectKnown(index));
    else host.add(prefix + id, (context) => whenReady(run(index), (verdict) => show(verdict, context)));
  }
  host.add(`${prefix}gate`, () => whenReady(companion.gate(), show));
  host.after(() => {
    progress.isOpen = false;
    show(companion.close());
  });
}

/**
 * Most functions are synchronous, and their cases then need no promise.
 * @param {Verdict | Promise<Verdict>} verdict
 * @param {(verdict: Verdict) => void} use
 */
function whenReady(verdict, use) {
  return "then" in verdict ? verdict.then(use) : use(verdict);
}

/**
 * An error whose stack is that of what the library threw, if it threw.
 * @param {string} message
 * @param {any} thrown
 */
function failure(message, thrown) {
  const error = new Error(`\n${message}`);
  const frames = String(thrown?.stack ?? "").split("\n");
  const isOfLibrary = (/** @type {string} */ line) => /^\s+at /.test(line) && !line.includes(__dirname);
  error.stack = [`Error: ${error.message}`, ...frames.filter(isOfLibrary)].join("\n");
  return error;
}

/** An exit between two cases, as from a timer that one left behind, must not pass for their end. */
function watchExit() {
  const progress = { isOpen: false };
  process.setMaxListeners(process.getMaxListeners() + 1);
  process.on("exit", () => {
    if (progress.isOpen) process.exitCode = 1;
  });
  return progress;
}

function callersFile() {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName() ?? "");
  const files = /** @type {string[]} */ (/** @type {unknown} */ (new Error().stack));
  Error.prepareStackTrace = prepareStackTrace;
  const file = files.find((name) => name && name !== files[0]) ?? "./unknown";
  return file.startsWith("file:") ? fileURLToPath(file) : file;
}

module.exports = { bind };
