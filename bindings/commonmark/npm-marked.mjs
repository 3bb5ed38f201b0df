// The npm package marked.
import { test } from "node:test";
import { marked } from "marked";
import { bind } from "plumbline-cli";
import { installedVersion, text } from "../shared/helpers.mjs";

bind("commonmark", {
  test,
  name: "npm-marked",
  version: installedVersion("marked"),
  call: "marked.parse(utf8.decode(input), { gfm: false })",
  codec: (bytes) => marked.parse(text(bytes), { gfm: false, async: false }),
});
