#!/usr/bin/env node
// Starts the binary in the package for this system, which npm picks from among the optional dependencies.
const { spawn } = require("node:child_process");

const name = `plumbline-cli-${process.platform}-${process.arch}`;

function binary() {
  try {
    return require.resolve(`${name}/plumbline${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${name} is not installed`);
    console.error("  help: install again without --omit=optional; if there is no such package, build Plumbline with Cargo");
    process.exit(2);
  }
}

const child = spawn(binary(), process.argv.slice(2), { stdio: "inherit" });
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) process.on(signal, () => child.kill(signal));
child.on("error", (cause) => {
  console.error(`error: cannot start plumbline: ${cause.message}\n  help: install ${name} again`);
  process.exit(2);
});
child.on("exit", (code, signal) => {
  // Death by a signal must never read as a pass.
  process.exitCode = code ?? 1;
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
});
