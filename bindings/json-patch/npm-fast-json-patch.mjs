// The npm package fast-json-patch, with its validation on.
import { test } from "node:test";
import jsonpatch from "fast-json-patch";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

bind("json-patch", {
  test,
  name: "npm-fast-json-patch",
  version: installedVersion("fast-json-patch"),
  call: "applyPatch(document, patch, true).newDocument",
  rejects: jsonpatch.JsonPatchError,
  operations: { apply: ({ document, patch }) => jsonpatch.applyPatch(document, patch, true).newDocument },
});
