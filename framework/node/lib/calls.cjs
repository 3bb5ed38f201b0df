// What a binding's function can ask, and how it says that it has no answer.

class Rejected extends Error {
  /**
   * @param {string} [message]
   * @param {string} [code]
   */
  constructor(message, code) {
    super(message);
    this.name = "Rejected";
    this.code = code;
  }
}

class Skipped extends Error {}

/** @type {{ context?: import("../index").Context }} */
const running = {};

function context() {
  if (!running.context) throw new Error("context() works only while a binding's function runs");
  return running.context;
}

/**
 * @param {string} reason
 * @returns {never}
 */
function skip(reason) {
  throw new Skipped(reason);
}

module.exports = { context, Rejected, running, skip, Skipped };
