// The npm package commonmark.
import { test } from "node:test";
// @ts-expect-error The package ships no types.
import { HtmlRenderer, Parser } from "commonmark";
import { bind } from "plumbline-cli";
import { installedVersion, text } from "../shared/helpers.mjs";

bind("commonmark", {
  test,
  name: "npm-commonmark",
  version: installedVersion("commonmark"),
  call: "new HtmlRenderer().render(new Parser().parse(utf8.decode(input)))",
  codec: (bytes) => new HtmlRenderer().render(new Parser().parse(text(bytes))),
});
