// The npm package json-p3.
import { createRequire } from "node:module";
import { installedVersion, isMain, serveCalls } from "../shared/adapter.mjs";

// An import would first scan the whole CommonJS bundle for its exports.
/** @type {typeof import("json-p3")} */
const { jsonpatch, JSONPatchError } = createRequire(import.meta.url)("json-p3");

/** @param {unknown} error */
export const isRefusal = (error) => error instanceof JSONPatchError;

/** @param {{ document: import("json-p3").JSONValue, patch: import("json-p3").OpObject[] }} params */
export const apply = ({ document, patch }) => jsonpatch.apply(patch, document);

if (isMain(import.meta)) {
  serveCalls(
    { apply },
    {
      isRefusal,
      name: "npm-json-p3",
      version: installedVersion("json-p3"),
      call: "jsonpatch.apply(patch, document)",
    },
  );
}
