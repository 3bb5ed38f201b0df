// The npm package ajv. Any exception is a crash, since every schema in the corpus is legal.
import { test } from "node:test";
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { bind, context } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

/** @type {[string, any][] | undefined} */
let remotes;
/** @type {{ text: string, validate: (instance: unknown) => unknown } | undefined} */
let last;

/**
 * The schemas that cases refer to, each with its name. Nothing listens there.
 * @returns {[string, any][]}
 */
function readRemotes() {
  const root = join(context().corpus ?? "", "remotes");
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".json"));
  const read = (/** @type {string} */ path) => JSON.parse(readFileSync(join(root, path), "utf8"));
  return paths.sort().map((path) => [`http://localhost:1234/${path.replaceAll(sep, "/")}`, read(path)]);
}

/**
 * A group's cases arrive together, and share one compilation.
 * @param {any} schema
 */
function compiled(schema) {
  const text = JSON.stringify(schema);
  if (last?.text !== text) {
    // An instance remembers every $id, and different groups use the same ones.
    const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false });
    remotes ??= readRemotes();
    for (const [uri, remote] of remotes) ajv.addSchema(remote, uri);
    last = { text, validate: ajv.compile(schema) };
  }
  return last.validate;
}

bind("json-schema", {
  test,
  name: "npm-ajv",
  version: installedVersion("ajv"),
  call: "new Ajv2020({ strict: false, validateFormats: false, validateSchema: false }).compile(schema)(instance)",
  lacks: { "format-assertion": "the formats are in a further package, ajv-formats" },
  bigints: false,
  operations: { validate: ({ schema, instance }) => compiled(schema)(instance) },
});
