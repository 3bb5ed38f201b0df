// What every JSON Schema adapter does around its library.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { serveCalls } from "./adapter.mjs";

/**
 * @typedef {(instance: unknown) => boolean} Validate
 * @typedef {(remotes: Map<string, any>) => (schema: any) => Validate} Compiler
 */

// Only a name for the corpus's files: nothing listens there, and nothing is fetched.
const REMOTES_BASE = "http://localhost:1234/";

/**
 * The schemas that cases refer to, by URI.
 * @param {string} corpus
 * @returns {Map<string, any>}
 */
export function readRemotes(corpus) {
  const root = join(corpus, "remotes");
  const paths = existsSync(root) ? readdirSync(root, { recursive: true, encoding: "utf8" }) : [];
  const remotes = new Map();
  for (const path of paths.filter((path) => path.endsWith(".json")).sort()) {
    remotes.set(REMOTES_BASE + path.replaceAll(sep, "/"), JSON.parse(readFileSync(join(root, path), "utf8")));
  }
  return remotes;
}

/**
 * Serves `validate`. Any exception is a crash, since every schema in the corpus is legal.
 * @param {Compiler} compiler
 * @param {import("./adapter.mjs").Hello} hello
 */
export function serveValidator(compiler, hello) {
  /** @type {ReturnType<Compiler>} */
  let compile;
  /** @type {{ text: string, validate: Validate } | undefined} */
  let last;

  /** @param {{ corpus?: string }} request */
  function onHello({ corpus }) {
    compile = compiler(corpus === undefined ? new Map() : readRemotes(corpus));
  }

  /** @param {{ schema: unknown, instance: unknown }} params */
  function validate({ schema, instance }) {
    // A group's cases arrive together.
    const text = JSON.stringify(schema);
    if (last?.text !== text) last = { text, validate: compile(schema) };
    return last.validate(instance);
  }

  serveCalls({ validate }, { ...hello, onHello });
}
