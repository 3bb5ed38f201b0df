// The npm package markdown-it.
import MarkdownIt from "markdown-it";
import { installedVersion, isMain, serveCodec } from "../shared/adapter.mjs";

const parser = new MarkdownIt("commonmark");

/** @type {(markdown: string) => string} */
export const render = (markdown) => parser.render(markdown);

if (isMain(import.meta)) {
  serveCodec(render, {
    name: "npm-markdown-it",
    version: installedVersion("markdown-it"),
    call: 'new MarkdownIt("commonmark").render(utf8.decode(input))',
  });
}
