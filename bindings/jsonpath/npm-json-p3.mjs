// The npm package json-p3.
import { createRequire } from "node:module";
import { installedVersion, isMain, serveCalls } from "../shared/adapter.mjs";

// An import would first scan the whole CommonJS bundle for its exports.
/** @type {typeof import("json-p3")} */
const { jsonpath, JSONPathError } = createRequire(import.meta.url)("json-p3");

/** @typedef {{ selector: string, document: import("json-p3").JSONValue }} Params */

/** @param {unknown} error */
export const isRefusal = (error) => error instanceof JSONPathError;

/** @param {Params} params */
export const query = ({ selector, document }) => jsonpath.query(selector, document).values();

/** @param {Params} params */
export const paths = ({ selector, document }) => jsonpath.query(selector, document).paths({ form: "canonical" });

if (isMain(import.meta)) {
  serveCalls(
    { query, paths },
    {
      isRefusal,
      name: "npm-json-p3",
      version: installedVersion("json-p3"),
      call: 'jsonpath.query(selector, document), then values() or paths({ form: "canonical" })',
    },
  );
}
