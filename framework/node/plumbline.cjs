#!/usr/bin/env node
// Starts the binary that is installed for this system.
const { spawn } = require("node:child_process");
const { ownBinary, PACKAGE } = require("./lib/command.cjs");

const binary = ownBinary();
if (!binary) {
  console.error(`error: the package ${PACKAGE} is not installed`);
  console.error("  help: install it beside plumbline-cli; if there is no such package, build Plumbline with Cargo");
  process.exit(2);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) process.on(signal, () => child.kill(signal));
child.on("error", (cause) => {
  console.error(`error: cannot start plumbline: ${cause.message}\n  help: install ${PACKAGE} again`);
  process.exit(2);
});
child.on("exit", (code, signal) => {
  // Death by a signal must never read as a pass.
  process.exitCode = code ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
