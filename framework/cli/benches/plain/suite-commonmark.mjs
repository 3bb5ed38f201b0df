// The examples in CommonMark's spec.txt. An id is the position, from 1.
import { readText } from "./common.mjs";
import { normalize } from "./normalize-html.mjs";

const EXAMPLE = /^`{32} example\n(.*?)^\.\n(.*?)^`{32}$/gms;

/** @type {import("./common.mjs").Cases} */
export function* cases(adapter, corpus) {
  const examples = [...readText(corpus, "spec.txt").replaceAll("→", "\t").matchAll(EXAMPLE)];
  for (const [index, [, markdown, html]] of examples.entries()) {
    yield [String(index + 1), () => normalize(adapter.render(markdown)) === normalize(html)];
  }
}
