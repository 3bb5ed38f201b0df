// The npm package markdown-it.
import { test } from "node:test";
import MarkdownIt from "markdown-it";
import { bind } from "plumbline-cli";
import { installedVersion, text } from "../shared/helpers.mjs";

const parser = new MarkdownIt("commonmark");

bind("commonmark", {
  test,
  name: "npm-markdown-it",
  version: installedVersion("markdown-it"),
  call: 'new MarkdownIt("commonmark").render(utf8.decode(input))',
  codec: (bytes) => parser.render(text(bytes)),
});
