// The npm package smol-toml, as a decoder (profile 1.1).
import { parse, TomlError } from "smol-toml";
import { installedVersion, isMain, serveCodec } from "../shared/adapter.mjs";
import { tag } from "../shared/tagged-json.mjs";

/** @param {unknown} error */
export const isRefusal = (error) => error instanceof TomlError;

/** @param {string} document */
export const decode = (document) => tag(parse(document, { integersAsBigInt: true }), tagDate);

/** @param {import("smol-toml").TomlDate} date */
function tagDate(date) {
  const value = date.toISOString();
  if (date.isDate()) return { type: "date-local", value };
  if (date.isTime()) return { type: "time-local", value };
  return { type: date.isLocal() ? "datetime-local" : "datetime", value };
}

if (isMain(import.meta)) {
  serveCodec((document) => JSON.stringify(decode(document)), {
    isRefusal,
    name: "npm-smol-toml",
    version: installedVersion("smol-toml"),
    call: "parse(utf8.decode(input), { integersAsBigInt: true })",
  });
}
