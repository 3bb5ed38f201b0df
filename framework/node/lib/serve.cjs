// Serves a binding as an adapter. See docs/adapter-protocol.md.
const { Responder } = require("./responder.cjs");

/** @type {typeof import("../index").serve} */
async function serve(binding) {
  const responder = new Responder(binding);
  const write = process.stdout.write.bind(process.stdout);
  // The library may print.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  let unfinished = "";
  // readline would also end a line at U+2028.
  for await (const chunk of process.stdin.setEncoding("utf8")) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) {
      const reply = responder.answer(line);
      // Were a reply held back, a hang or a death would seem to be an earlier case's.
      if (!write(`${typeof reply === "string" ? reply : await reply}\n`)) {
        await new Promise((resolve) => process.stdout.once("drain", resolve));
      }
    }
  }
}

module.exports = { serve };
