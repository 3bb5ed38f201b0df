// Node's own URL. Its answers change with the version of Node.
import { test } from "node:test";
import { bind } from "plumbline-cli";
import { urlOperations } from "../shared/url-operations.mjs";

bind("url", {
  test,
  name: "node-url",
  version: process.versions.node,
  call: "new URL(input, base) and new URL(href)[attribute] = value",
  rejects: (error) => error.code === "ERR_INVALID_URL",
  operations: urlOperations(URL),
});
