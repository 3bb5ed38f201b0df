// The npm package smol-toml, as a decoder.
import { test } from "node:test";
import { parse, TomlError } from "smol-toml";
import { bind } from "plumbline-cli";
import { installedVersion, text } from "../shared/helpers.mjs";
import { tag } from "../shared/tagged-json.mjs";

/** @param {import("smol-toml").TomlDate} date */
function tagDate(date) {
  const value = date.toISOString();
  if (date.isDate()) return { type: "date-local", value };
  if (date.isTime()) return { type: "time-local", value };
  return { type: date.isLocal() ? "datetime-local" : "datetime", value };
}

bind("toml", {
  test,
  name: "npm-smol-toml",
  version: installedVersion("smol-toml"),
  call: "parse(utf8.decode(input), { integersAsBigInt: true })",
  profile: "1.1",
  rejects: TomlError,
  codec: (bytes) => JSON.stringify(tag(parse(text(bytes), { integersAsBigInt: true }), tagDate)),
});
