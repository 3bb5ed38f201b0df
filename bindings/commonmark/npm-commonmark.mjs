// The npm package commonmark.
// @ts-expect-error The package ships no types.
import { HtmlRenderer, Parser } from "commonmark";
import { installedVersion, isMain, serveCodec } from "../shared/adapter.mjs";

/** @type {(markdown: string) => string} */
export const render = (markdown) => new HtmlRenderer().render(new Parser().parse(markdown));

if (isMain(import.meta)) {
  serveCodec(render, {
    name: "npm-commonmark",
    version: installedVersion("commonmark"),
    call: "new HtmlRenderer().render(new Parser().parse(utf8.decode(input)))",
  });
}
