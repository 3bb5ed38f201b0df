// What several of the Node bindings need.
import { readFileSync } from "node:fs";
import { Rejected } from "plumbline-cli";

// Buffer.toString would repair bad UTF-8, and by default a decoder drops a byte order mark.
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * The text of a codec's input. One that is not UTF-8 is rejected.
 * @param {Uint8Array} bytes
 */
export function text(bytes) {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Rejected("the input is not UTF-8");
  }
}

/**
 * @param {string} name
 * @returns {string}
 */
export function installedVersion(name) {
  return JSON.parse(readFileSync(new URL(`../node_modules/${name}/package.json`, import.meta.url), "utf8")).version;
}
