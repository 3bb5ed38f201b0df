// The npm package jsonpath-rfc9535, which is unrelated to the Python package of that name.
import * as jsonpath from "jsonpath-rfc9535";
import { installedVersion, isMain, serveCalls } from "../shared/adapter.mjs";

/** @typedef {{ selector: string, document: jsonpath.JsonValue }} Params */

/**
 * The parser's error class is not exported. Unlike the language's SyntaxError, it has a location.
 * @param {unknown} error
 */
export const isRefusal = (error) => error instanceof Error && error.name === "SyntaxError" && "location" in error;

/** @param {Params} params */
export const query = ({ selector, document }) => jsonpath.query(document, selector);

/** @param {Params} params */
export const paths = ({ selector, document }) => jsonpath.paths(document, selector);

if (isMain(import.meta)) {
  serveCalls(
    { query, paths },
    {
      isRefusal,
      name: "npm-jsonpath-rfc9535",
      version: installedVersion("jsonpath-rfc9535"),
      call: "query(document, selector) or paths(document, selector)",
    },
  );
}
