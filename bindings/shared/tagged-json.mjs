// Between JavaScript's values and toml-test's tagged JSON. An integer is a BigInt, and a float is a number.
// The language has no local dates or times, so each library brings its own.

/**
 * @param {any} value
 * @param {(date: any) => { type: string, value: string }} tagDate
 * @returns {unknown}
 */
export function tag(value, tagDate) {
  switch (typeof value) {
    case "string":
      return { type: "string", value };
    case "boolean":
      return { type: "bool", value: String(value) };
    case "bigint":
      return { type: "integer", value: String(value) };
    case "number":
      return { type: "float", value: writeFloat(value) };
  }
  if (value instanceof Date) return tagDate(value);
  if (Array.isArray(value)) return value.map((item) => tag(item, tagDate));
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, tag(member, tagDate)]));
}

/**
 * @param {any} tagged
 * @param {(text: string) => Date} readDate
 * @returns {unknown}
 */
export function untag(tagged, readDate) {
  if (typeof tagged !== "object") throw new TypeError(`${tagged} has no tag`);
  if (Array.isArray(tagged)) return tagged.map((item) => untag(item, readDate));
  switch (tagged.type) {
    case "string":
      return tagged.value;
    case "bool":
      return tagged.value === "true";
    case "integer":
      return BigInt(tagged.value);
    case "float":
      return Number(tagged.value.replace("inf", "Infinity"));
    case "datetime":
    case "datetime-local":
    case "date-local":
    case "time-local":
      return readDate(tagged.value);
  }
  return Object.fromEntries(Object.entries(tagged).map(([key, member]) => [key, untag(member, readDate)]));
}

/** @param {number} value */
function writeFloat(value) {
  return Object.is(value, -0) ? "-0" : String(value).replace("Infinity", "inf").toLowerCase();
}
