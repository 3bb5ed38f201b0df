// The npm package json-p3.
import { test } from "node:test";
import { jsonpath, JSONPathError } from "json-p3";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

bind("jsonpath", {
  test,
  name: "npm-json-p3",
  version: installedVersion("json-p3"),
  call: 'jsonpath.query(selector, document), then values() or paths({ form: "canonical" })',
  rejects: JSONPathError,
  operations: {
    query: ({ selector, document }) => jsonpath.query(selector, document).values(),
    paths: ({ selector, document }) => jsonpath.query(selector, document).paths({ form: "canonical" }),
  },
});
