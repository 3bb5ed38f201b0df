// The npm package whatwg-url.
import { test } from "node:test";
import { bind } from "plumbline-cli";
import { URL } from "whatwg-url";
import { installedVersion } from "../shared/helpers.mjs";
import { urlOperations } from "../shared/url-operations.mjs";

bind("url", {
  test,
  name: "npm-whatwg-url",
  version: installedVersion("whatwg-url"),
  call: "new URL(input, base) and new URL(href)[attribute] = value",
  // Only the message tells a refusal from the TypeError of a bug.
  rejects: (error) => error instanceof TypeError && /^Invalid (base )?URL: /.test(error.message),
  operations: urlOperations(URL),
});
