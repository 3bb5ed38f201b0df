// The npm package parse5.
import { test } from "node:test";
import { parse, parseFragment } from "parse5";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";
import { dump, elementNamed } from "../shared/tree-dump.mjs";

bind("html", {
  test,
  name: "npm-parse5",
  version: installedVersion("parse5"),
  call: "parse(html, { scriptingEnabled }) or parseFragment(context, html, { scriptingEnabled })",
  operations: {
    tree({ html, context, scripting }) {
      const options = { scriptingEnabled: scripting };
      return dump(context === null ? parse(html, options) : parseFragment(elementNamed(context), html, options));
    },
  },
});
