// The npm package url-template. It has no error for a bad template, so any exception is a crash.
import { test } from "node:test";
import { bind } from "plumbline-cli";
import { parseTemplate } from "url-template";
import { installedVersion } from "../shared/helpers.mjs";

bind("uri-template", {
  test,
  name: "npm-url-template",
  version: installedVersion("url-template"),
  call: "parseTemplate(template).expand(variables)",
  operations: { expand: ({ template, variables }) => parseTemplate(template).expand(variables) },
});
