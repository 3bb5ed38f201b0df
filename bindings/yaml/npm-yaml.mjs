// The npm package yaml.
import { test } from "node:test";
import { bind } from "plumbline-cli";
import { parseAllDocuments, YAMLError } from "yaml";
import { installedVersion } from "../shared/helpers.mjs";
import { notation } from "../shared/yaml-events.mjs";

/**
 * The library lists its errors in each document, and throws none.
 * @param {string} yaml
 * @param {import("yaml").SchemaOptions} [options]
 */
function documents(yaml, options) {
  const parsed = parseAllDocuments(yaml, options);
  const [error] = parsed.flatMap((document) => document.errors);
  if (error) throw error;
  return parsed;
}

bind("yaml", {
  test,
  name: "npm-yaml",
  version: installedVersion("yaml"),
  call: "parseAllDocuments(yaml), then each document's nodes or its toJS()",
  rejects: YAMLError,
  operations: {
    // A known tag, such as !!omap, would reshape the nodes that it is on.
    events: ({ yaml }) => notation(documents(yaml, { resolveKnownTags: false })),
    load: ({ yaml }) => documents(yaml).map((document) => document.toJS()),
  },
});
