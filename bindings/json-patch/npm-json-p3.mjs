// The npm package json-p3.
import { test } from "node:test";
import { jsonpatch, JSONPatchError } from "json-p3";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

bind("json-patch", {
  test,
  name: "npm-json-p3",
  version: installedVersion("json-p3"),
  call: "jsonpatch.apply(patch, document)",
  rejects: JSONPatchError,
  operations: { apply: ({ document, patch }) => jsonpatch.apply(patch, document) },
});
