// A Plumbline adapter: one JSON request a line in, one reply a line out.
import { createInterface } from "node:readline";

const hello = { protocol: 1, name: "mine", version: "0.1.0", seams: ["codec"] };

/**
 * Replace this with your call.
 * @param {Buffer} input
 * @returns {Buffer}
 */
function canonicalize(input) {
  if (input.some((byte) => byte > 127)) throw new SyntaxError("not ASCII");
  return Buffer.from(input.toString().toUpperCase());
}

/** @param {Buffer} input */
function answer(input) {
  try {
    return { output: canonicalize(input).toString("base64") };
  } catch (error) {
    // Catch only what your library throws to refuse input: anything else is a crash.
    return error instanceof SyntaxError ? { rejected: error.message } : { crashed: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { op, id, input } = JSON.parse(line);
  console.log(JSON.stringify(op === "hello" ? hello : { id, ...answer(Buffer.from(input, "base64")) }));
}
