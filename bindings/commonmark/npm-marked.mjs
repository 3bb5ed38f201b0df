// The npm package marked.
import { marked } from "marked";
import { installedVersion, isMain, serveCodec } from "../shared/adapter.mjs";

/** @type {(markdown: string) => string} */
export const render = (markdown) => marked.parse(markdown, { gfm: false, async: false });

if (isMain(import.meta)) {
  serveCodec(render, {
    name: "npm-marked",
    version: installedVersion("marked"),
    call: "marked.parse(utf8.decode(input), { gfm: false })",
  });
}
