// The serving loop of the Node adapters. See docs/adapter-protocol.md.
import { readFileSync, readSync, realpathSync, writeFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { fileURLToPath } from "node:url";

/**
 * @typedef {Record<string, any>} Message
 * @typedef {{ name: string, version: string, call: string, lacks?: Record<string, string> }} Hello
 * @typedef {object} Hooks
 * @property {(error: unknown) => boolean} [isRefusal] Whether this is the library's own way of refusing input.
 * @property {(request: Message) => void} [onHello]
 */

const STDIN = 0;
const STDOUT = 1;
// Buffer.toString would repair bad UTF-8, and by default a decoder drops a byte order mark.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** @param {ImportMeta} meta */
export function isMain(meta) {
  return process.argv[1] !== undefined && realpathSync(process.argv[1]) === fileURLToPath(meta.url);
}

/**
 * @param {string} name
 * @returns {string}
 */
export function installedVersion(name) {
  return JSON.parse(readFileSync(new URL(`../node_modules/${name}/package.json`, import.meta.url), "utf8")).version;
}

/**
 * The text, or nothing if the bytes are not UTF-8.
 * @param {Uint8Array} bytes
 */
export function decodeUtf8(bytes) {
  try {
    return utf8.decode(bytes);
  } catch {
    return undefined;
  }
}

/**
 * Serves a function from text to text. A byte order mark is kept, and input that is not UTF-8 is rejected.
 * @param {(text: string) => string} convert
 * @param {Hello & Hooks} options
 */
export function serveCodec(convert, options) {
  serve({ ...options, seams: ["codec"] }, (request) => {
    const text = decodeUtf8(Buffer.from(request.input, "base64"));
    if (text === undefined) return { rejected: "the input is not UTF-8" };
    return { output: Buffer.from(convert(text)).toString("base64") };
  });
}

/**
 * Serves functions from `params` to a result.
 * @param {Record<string, (params: any) => unknown>} operations
 * @param {Hello & Hooks} options
 */
export function serveCalls(operations, options) {
  serve({ ...options, seams: ["call"], operations: Object.keys(operations) }, ({ operation, params }) =>
    Object.hasOwn(operations, operation)
      ? { result: operations[operation](params) }
      : { error: `unknown operation ${operation}` },
  );
}

/**
 * @param {Message & Hooks} options
 * @param {(request: Message) => Message} answer
 */
function serve({ isRefusal, onHello, ...hello }, answer) {
  for (const line of inputLines()) {
    const request = JSON.parse(line);
    let reply;
    if (request.op === "hello") {
      onHello?.(request);
      reply = JSON.stringify({ protocol: 1, runtime: `node ${process.versions.node}`, ...hello });
    } else {
      try {
        reply = JSON.stringify({ id: request.id, ...answer(request) }, onlyJson);
      } catch (error) {
        reply = JSON.stringify({ id: request.id, [isRefusal?.(error) ? "rejected" : "crashed"]: describe(error) });
      }
    }
    // One write a reply: were replies held back, a hang or a death would seem to be an earlier case's.
    writeFileSync(STDOUT, `${reply}\n`);
  }
}

/** Reads without streams, which are slower to start and to run. */
function* inputLines() {
  const buffer = Buffer.allocUnsafe(1 << 16);
  const decoder = new StringDecoder();
  let unfinished = "";
  for (let length; (length = readSync(STDIN, buffer)) > 0; ) {
    const lines = decoder.write(buffer.subarray(0, length)).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  if (unfinished) yield unfinished;
}

/**
 * Stops JSON.stringify from dropping a value or writing null for it, which could turn a wrong answer into a right one.
 * @param {string} _key
 * @param {unknown} value
 */
function onlyJson(_key, value) {
  if (value === undefined || typeof value === "function" || (typeof value === "number" && !Number.isFinite(value))) {
    throw new TypeError(`the answer holds ${value}, which is not JSON`);
  }
  return value;
}

/**
 * A message may quote half a surrogate pair, which a strict JSON reader would refuse.
 * @param {unknown} error
 */
function describe(error) {
  return Buffer.from(String(error)).toString();
}
