// The fixture for Node's test runners. `BUG=input=deed` has it misbehave on one input.
const { readFileSync } = require("node:fs");
const { context, skip } = require("plumbline-cli");

class NotAscii extends Error {}
let count = 0;
const wrongAnswers = ["wrong"];

function misbehave(given) {
  const [trigger, chosen] = (process.env.BUG ?? "").split("=");
  const deed = given === trigger ? chosen : "";
  if (deed === "throw") throw new TypeError("thrown by the library");
  if (deed === "hang") return new Promise(() => {});
  if (deed === "once") return wrongAnswers.pop();
  if (deed === "skip") skip("not today");
  if (deed === "exit") process.exit(0);
  try {
    if (deed === "quit") process.exit(0);
  } catch {
    return "";
  }
  return deed;
}

module.exports = {
  name: "mine",
  baseline: "known.json",
  rejects: NotAscii,
  codec(bytes) {
    console.log("the library prints");
    if (bytes.some((byte) => byte > 127)) throw new NotAscii();
    return misbehave(String(bytes)) || String(bytes).toUpperCase();
  },
  identifier: (kind, bytes) => `${kind}:${bytes.length}`,
  runner: ({ args, dir, input }) => ({ exit: args.length, stdout: readFileSync(`${dir}/file`, "utf8") + input }),
  operations: {
    echo: async ({ value }) => (misbehave("echo") ? { a: [NaN] } : value),
    "count-up": () => (count = context().fresh ? 1 : count + 1),
    sent: () => context().params,
  },
};
