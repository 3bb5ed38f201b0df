// A Plumbline adapter: one JSON request a line in, one reply a line out.
import { createInterface } from "node:readline";

/** @param {any} params */
function on_example(params) {
  throw new Error(`put your call here, on ${JSON.stringify(params)}`);
}

/** @type {Record<string, (params: any) => unknown>} */
const operations = { "example": on_example };
const hello = { protocol: 1, name: "mine", version: "0.1.0", seams: ["call"], operations: Object.keys(operations) };

/**
 * If operations keep state, start it anew when the request has `fresh`.
 * @param {{operation: string, params: unknown}} request
 */
async function answer({ operation, params }) {
  try {
    return { result: (await operations[operation](params)) ?? null };
  } catch (error) {
    // Only what your library throws to refuse input is a rejection. Add `code` if the suite has error codes.
    return error instanceof SyntaxError ? { rejected: error.message } : { crashed: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(request.op === "hello" ? hello : { id: request.id, ...(await answer(request)) }));
}
