// The npm package smol-toml, as an encoder (profile encoder-1.1).
import { stringify, TomlDate } from "smol-toml";
import { installedVersion, isMain, serveCodec } from "../shared/adapter.mjs";
import { untag } from "../shared/tagged-json.mjs";

/** @param {string} tagged */
export function encode(tagged) {
  const table = untag(JSON.parse(tagged), (text) => new TomlDate(text));
  // Without the option, the float 1.0 would be written as the integer 1.
  return stringify(table, { numbersAsFloat: true });
}

if (isMain(import.meta)) {
  serveCodec(encode, {
    name: "npm-smol-toml-encoder",
    version: installedVersion("smol-toml"),
    call: "stringify(untag(JSON.parse(utf8.decode(input))), { numbersAsFloat: true })",
  });
}
