// The npm package jsonpath-rfc9535, which is unrelated to the Python package of that name.
import { test } from "node:test";
import * as jsonpath from "jsonpath-rfc9535";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

bind("jsonpath", {
  test,
  name: "npm-jsonpath-rfc9535",
  version: installedVersion("jsonpath-rfc9535"),
  call: "query(document, selector) or paths(document, selector)",
  // The parser's error class is not exported. Unlike the language's SyntaxError, it has a location.
  rejects: (/** @type {Error} */ error) => error.name === "SyntaxError" && "location" in error,
  operations: {
    query: ({ selector, document }) => jsonpath.query(document, selector),
    paths: ({ selector, document }) => jsonpath.paths(document, selector),
  },
});
