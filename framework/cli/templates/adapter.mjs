// A Plumbline adapter: one JSON request a line in, one reply a line out.
import { createInterface } from "node:readline";

const hello = { protocol: 1, name: "mine", version: "0.1.0", seams: ["codec"] };

/** Only this is a rejection. Name your library's own error in its place below. */
class Refused extends Error {}

/**
 * Replace this with your call.
 * @param {Buffer} input
 * @returns {Buffer}
 */
function canonicalize(input) {
  if (input.some((byte) => byte > 127)) throw new Refused("not ASCII");
  return Buffer.from(input.toString().toUpperCase());
}

/** @param {Buffer} input */
function answer(input) {
  try {
    return { output: canonicalize(input).toString("base64") };
  } catch (error) {
    return error instanceof Refused ? { rejected: error.message } : { crashed: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { op, id, input } = JSON.parse(line);
  console.log(JSON.stringify(op === "hello" ? hello : { id, ...answer(Buffer.from(input, "base64")) }));
}
