// The thread that owns the child of a `Pipe`. It answers each text with a line, or with why there is none.
const { spawn } = require("node:child_process");
const { workerData } = require("node:worker_threads");

const { command, env, port, posted } = workerData;
const child = spawn(command, ["companion"], { env, stdio: ["pipe", "pipe", "inherit"] });
let unfinished = "";
let ended = "";

/** @param {string | { ended: string }} message */
function post(message) {
  port.postMessage(message);
  Atomics.add(posted, 0, 1);
  Atomics.notify(posted, 0);
}

/** @param {string} why */
function end(why) {
  ended ||= why;
  post({ ended });
}

child.stdout.setEncoding("utf8").on("data", (chunk) => {
  const lines = chunk.split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  for (const line of lines) post(line);
});
child.on("error", (cause) => {
  end(`cannot start the \`plumbline\` command (${cause.message}); install it, or name it in PLUMBLINE_BIN`);
});
child.on("close", () => end("the `plumbline` command has ended, or is too old for this package"));
// A write to a child that has ended fails, which `close` tells.
child.stdin.on("error", () => {});
port.on("message", (/** @type {string} */ text) => (ended ? end(ended) : child.stdin.write(`${text}\n`)));
port.on("close", () => child.stdin.end());
