// The npm package structured-headers. It takes plain numbers, so it cannot tell the decimal 1.0 from the integer 1.
import { test } from "node:test";
import { bind } from "plumbline-cli";
import * as headers from "structured-headers";
import { installedVersion } from "../shared/helpers.mjs";
import { dictionaryFromJson, memberFromJson, toJson } from "../shared/structured-json.mjs";

/** @type {Record<string, (field: string) => unknown>} */
const parsers = { item: headers.parseItem, list: headers.parseList, dictionary: headers.parseDictionary };

/** @type {Record<string, (value: any) => string>} */
const serializers = {
  item: (value) => headers.serializeItem(memberFromJson(value)),
  list: (value) => headers.serializeList(value.map(memberFromJson)),
  dictionary: (value) => headers.serializeDictionary(dictionaryFromJson(value)),
};

/**
 * Only the message tells this refusal from the TypeError of a bug.
 * @param {unknown} error
 */
function isBadToken(error) {
  return error instanceof TypeError && error.message.startsWith("Invalid character in Token");
}

bind("structured-fields", {
  test,
  name: "npm-structured-headers",
  version: installedVersion("structured-headers"),
  call: "parseItem(field) and serializeItem(value), and the same for List and Dictionary",
  rejects: [headers.ParseError, headers.SerializeError, isBadToken],
  bigints: false,
  operations: {
    parse: ({ type, lines }) => toJson(parsers[type](lines.join(", "))),
    serialize: ({ type, value }) => serializers[type](value),
  },
});
