// Answers the requests of the adapter protocol by calling a binding's functions.
const { Rejected, running, Skipped } = require("./calls.cjs");
const { describe, Inexact, parse, stringify } = require("./exact.cjs");

/** @typedef {Record<string, any>} Message */

const SEAMS = /** @type {const} */ (["codec", "identifier", "runner"]);
const OPTIONS = `test codec identifier runner operations rejects corpus cases baseline profile name version runtime call
  capabilities lacks kinds options timeout bigints`.split(/\s+/);

class Responder {
  /** @type {Message} */
  #greeting = {};
  /**
   * The first error that a function has thrown since this was last cleared.
   * @type {unknown}
   */
  thrown;

  /** @param {import("../index").Binding} binding */
  constructor(binding) {
    for (const [key, value] of Object.entries(binding)) {
      if (!OPTIONS.includes(key)) throw new TypeError(`unknown option \`${key}\`; the choices are: ${OPTIONS.join(", ")}`);
      // A name that a module does not export is undefined, and its cases would only skip.
      if (value === undefined && ["rejects", ...SEAMS].includes(key)) throw new TypeError(`\`${key}\` is undefined`);
    }
    this.binding = binding;
    this.rejects = [binding.rejects ?? []].flat();
    if (!this.rejects.every((refusal) => typeof refusal === "function")) {
      throw new TypeError("`rejects` takes a class of error, a function that tells one, or several");
    }
  }

  /** @param {Message} request */
  greet(request) {
    this.#greeting = request;
    const { name = "mine", version = "unknown", call, capabilities, lacks, kinds, operations } = this.binding;
    const { runtime = `node ${process.versions.node}` } = this.binding;
    const seams = [...SEAMS.filter((seam) => this.binding[seam]), ...(operations ? ["call"] : [])];
    const served = operations && Object.keys(operations);
    const hello = { name, version, runtime, call, seams, capabilities, lacks, kinds, operations: served };
    return JSON.stringify({ protocol: 1, ...hello });
  }

  /**
   * The line that answers a request. It is a promise only if the function gave one.
   * @param {string} line
   * @returns {string | Promise<string>}
   */
  answer(line) {
    const request = this.binding.bigints === false ? JSON.parse(line) : parse(line);
    if (request.op === "hello") return this.greet(request);
    const input = request.input === undefined ? undefined : Buffer.from(request.input, "base64");
    // Plumbline writes `params` last, and as the case wrote it.
    const start = line.indexOf(',"params":') + ',"params":'.length;
    const params = "params" in request ? line.trimEnd().slice(start, -1) : undefined;
    const { profile, corpus } = this.#greeting;
    running.context = { profile, corpus, params, input, fresh: request.fresh === true };
    const endGuard = guardExit();
    /** @param {string} members */
    const reply = (members) => {
      running.context = undefined;
      const exit = endGuard();
      return `{"id":${request.id},${exit ? membersOf({ crashed: exit }) : members}}`;
    };
    /** @param {unknown} error */
    const refusal = (error) => reply(this.#refusal(error));
    try {
      const result = this.#call(request, input ?? Buffer.alloc(0));
      if (typeof result?.then !== "function") return reply(written(request.op, result));
      return Promise.resolve(result).then((value) => reply(written(request.op, value)), refusal);
    } catch (error) {
      return refusal(error);
    }
  }

  /**
   * @param {Message} request
   * @param {Buffer} input
   * @returns {any}
   */
  #call(request, input) {
    const { binding } = this;
    if (request.op === "canonicalize") return binding.codec?.(input);
    if (request.op === "identify") return binding.identifier?.(request.kind, input);
    if (request.op === "call") return binding.operations?.[request.operation](request.params);
    const { declared, dir, args } = request;
    return binding.runner?.({ case: request.case, declared, dir, args, input });
  }

  /** @param {any} error */
  #refusal(error) {
    this.thrown ??= error;
    if (error instanceof Skipped) return membersOf({ skipped: error.message });
    if (error instanceof Rejected) return membersOf({ rejected: error.message, code: error.code });
    const text = typeof error?.message === "string" ? `${error.name}: ${error.message}` : textOf(error);
    return membersOf(this.rejects.some((refusal) => isRefusal(error, refusal)) ? { rejected: text } : { crashed: text });
  }
}

/**
 * @param {any} error
 * @param {any} refusal
 */
function isRefusal(error, refusal) {
  const isClass = typeof refusal.prototype?.message === "string" || /^class\b/.test(String(refusal));
  if (!isClass) return (refusal.prototype && error instanceof refusal) || tells(refusal, error);
  // Under jest, Node's own errors are instances of other classes than the test's.
  const isBuiltIn = Reflect.get(globalThis, refusal.name) === refusal;
  return error instanceof refusal || (isBuiltIn && error?.name === refusal.name);
}

/**
 * @param {(error: unknown) => unknown} predicate
 * @param {unknown} error
 */
function tells(predicate, error) {
  try {
    return predicate(error) === true;
  } catch {
    return false;
  }
}

/** @param {unknown} thrown */
function textOf(thrown) {
  return typeof thrown === "object" ? require("node:util").inspect(thrown) : String(thrown);
}

/** Within a case, `process.exit(0)` would end the tests with success. Ending the guard tells of any such call. */
function guardExit() {
  const exit = process.exit;
  let attempt = "";
  process.exit = (code) => {
    attempt = `process.exit(${code ?? ""})`;
    throw new Error(attempt);
  };
  return () => {
    process.exit = exit;
    return attempt;
  };
}

/**
 * @param {string} op
 * @param {any} result
 */
function written(op, result) {
  try {
    if (op === "call") return `"result":${stringify(result)}`;
    if (op === "canonicalize") return membersOf({ output: base64(result, "a codec's output") });
    if (op === "run") return membersOf(outcomeOf(result));
    if (typeof result !== "string") throw new Inexact(`an id must be text, not ${describe(result)}`);
    return membersOf({ value: result });
  } catch (fault) {
    return membersOf({ crashed: fault instanceof Inexact ? fault.message : String(fault) });
  }
}

/** @param {import("../index").Outcome} outcome */
function outcomeOf({ exit, status, signal, stdout = "", stderr = "", symbols, error }) {
  if (error && exit === undefined && status === null && !signal) return { error: String(error) };
  const number = typeof signal === "string" ? Reflect.get(require("node:os").constants.signals, signal) : signal;
  const streams = { stdout: base64(stdout, "stdout"), stderr: base64(stderr, "stderr") };
  return { exit: exit ?? status, signal: number, ...streams, symbols };
}

/**
 * @param {unknown} value
 * @param {string} what
 */
function base64(value, what) {
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString("base64");
  if (typeof value !== "string") throw new Inexact(`${what} must be bytes or text, not ${describe(value)}`);
  if (/\p{Surrogate}/u.test(value)) throw new Inexact(`${what} holds half a surrogate pair, which UTF-8 cannot say`);
  return Buffer.from(value).toString("base64");
}

/** @param {Message} members */
function membersOf(members) {
  return JSON.stringify(members).slice(1, -1);
}

module.exports = { Responder };
