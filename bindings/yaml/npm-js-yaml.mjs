// The npm package js-yaml, as a loader only.
import { test } from "node:test";
import { loadAll, YAMLException } from "js-yaml";
import { bind } from "plumbline-cli";
import { installedVersion } from "../shared/helpers.mjs";

bind("yaml", {
  test,
  name: "npm-js-yaml",
  version: installedVersion("js-yaml"),
  call: "loadAll(yaml)",
  rejects: YAMLException,
  operations: { load: ({ yaml }) => loadAll(yaml) },
});
