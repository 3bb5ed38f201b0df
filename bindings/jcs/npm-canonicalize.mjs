// The npm package canonicalize, behind JSON.parse and a strict UTF-8 decoder.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import canonicalize from "canonicalize";

const manifest = new URL("../node_modules/canonicalize/package.json", import.meta.url);
const hello = {
  protocol: 1,
  name: "npm-canonicalize",
  version: JSON.parse(readFileSync(manifest, "utf8")).version,
  runtime: `node ${process.versions.node}`,
  call: "canonicalize(JSON.parse(utf8.decode(input)))",
  seams: ["codec"],
  capabilities: ["strict-syntax", "deep-nesting"],
  lacks: { "refuses-duplicates": "JSON.parse keeps the last duplicate, so the library never sees two" },
};
// Buffer.toString would repair bad UTF-8.
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** @param {Buffer} input */
function answer(input) {
  try {
    return { output: Buffer.from(canonicalize(JSON.parse(utf8.decode(input))) ?? "").toString("base64") };
  } catch (error) {
    // A stack overflow is a crash, not a refusal.
    if (error instanceof RangeError) throw error;
    return { rejected: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { op, id, input } = JSON.parse(line);
  console.log(JSON.stringify(op === "hello" ? hello : { id, ...answer(Buffer.from(input, "base64")) }));
}
