// The npm package smol-toml, as an encoder.
import { test } from "node:test";
import { stringify, TomlDate } from "smol-toml";
import { bind } from "plumbline-cli";
import { installedVersion, text } from "../shared/helpers.mjs";
import { untag } from "../shared/tagged-json.mjs";

bind("toml", {
  test,
  name: "npm-smol-toml-encoder",
  version: installedVersion("smol-toml"),
  call: "stringify(untag(JSON.parse(utf8.decode(input))), { numbersAsFloat: true })",
  profile: "encoder-1.1",
  codec(bytes) {
    const table = untag(JSON.parse(text(bytes)), (date) => new TomlDate(date));
    // Without the option, the float 1.0 would be written as the integer 1.
    return stringify(table, { numbersAsFloat: true });
  },
});
