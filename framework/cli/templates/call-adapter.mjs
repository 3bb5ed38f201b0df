// A Plumbline adapter: one JSON request a line in, one reply a line out.
import { createInterface } from "node:readline";

/** Only this is a rejection. Name your library's own error in its place below. */
class Refused extends Error {}

/** @param {any} params */
function on_example(params) {
  throw new Error(`put your call here, on ${JSON.stringify(params)}`);
}

/** @type {Record<string, (params: any) => unknown>} */
const operations = { "example": on_example };
const hello = { protocol: 1, name: "mine", version: "0.1.0", seams: ["call"], operations: Object.keys(operations) };

/** @type {(key: string, value: any) => unknown} */
function sayable(key, value) {
  const isData = Object.prototype.toString.call(value).match(/ (Array|Object|String|Boolean|Null)]/);
  if (isData || Number.isFinite(value)) return value;
  throw new TypeError(`JSON cannot say ${String(value)}, at "${key}" in the result`);
}

/**
 * If operations keep state, start it anew when the request has `fresh`.
 * @param {{operation: string, params: unknown}} request
 */
async function answer({ operation, params }) {
  try {
    const result = await operations[operation](params);
    // JSON would turn `undefined`, `NaN` or a `Map` into something else, so such a result is a crash.
    JSON.stringify(result ?? [result], sayable);
    return { result };
  } catch (error) {
    // Add `code` if the suite has error codes.
    return error instanceof Refused ? { rejected: error.message } : { crashed: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(request.op === "hello" ? hello : { id: request.id, ...(await answer(request)) }));
}
