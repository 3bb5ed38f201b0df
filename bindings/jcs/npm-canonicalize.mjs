// The npm package canonicalize, behind JSON.parse and a strict UTF-8 decoder.
import { test } from "node:test";
import canonicalize from "canonicalize";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

// Buffer.toString would repair bad UTF-8.
const utf8 = new TextDecoder("utf-8", { fatal: true });

bind("jcs", {
  test,
  name: "npm-canonicalize",
  version: installedVersion("canonicalize"),
  call: "canonicalize(JSON.parse(utf8.decode(input)))",
  capabilities: ["strict-syntax", "deep-nesting"],
  lacks: { "refuses-duplicates": "JSON.parse keeps the last duplicate, so the library never sees two" },
  // The library refuses with a plain Error. A stack overflow is a crash.
  rejects: (/** @type {unknown} */ error) => !(error instanceof RangeError),
  codec: (bytes) => Buffer.from(canonicalize(JSON.parse(utf8.decode(bytes))) ?? ""),
});
