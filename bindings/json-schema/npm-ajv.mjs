// The npm package ajv.
import { Ajv2020 } from "ajv/dist/2020.js";
import { installedVersion, isMain } from "../shared/adapter.mjs";
import { serveValidator } from "../shared/validators.mjs";

/** @type {import("../shared/validators.mjs").Compiler} */
export const compiler = (remotes) => (schema) => {
  // An instance remembers every $id, and different groups use the same ones.
  const ajv = new Ajv2020({ strict: false, validateFormats: false, validateSchema: false });
  for (const [uri, remote] of remotes) ajv.addSchema(remote, uri);
  return ajv.compile(schema);
};

if (isMain(import.meta)) {
  serveValidator(compiler, {
    name: "npm-ajv",
    version: installedVersion("ajv"),
    call: "new Ajv2020({ strict: false, validateFormats: false, validateSchema: false }).compile(schema)(instance)",
    lacks: { "format-assertion": "the formats are in a further package, ajv-formats" },
  });
}
