// Finds the `plumbline` command.

const PACKAGE = `plumbline-cli-${process.platform}-${process.arch}`;

/** The binary of the package for this system, if that is installed. */
function ownBinary() {
  try {
    return require.resolve(`${PACKAGE}/plumbline${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

function findCommand() {
  return process.env.PLUMBLINE_BIN || ownBinary() || "plumbline";
}

module.exports = { findCommand, ownBinary, PACKAGE };
