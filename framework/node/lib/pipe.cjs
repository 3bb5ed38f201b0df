// A child process that is spoken to synchronously, since jest and vitest need every test before they run the first.
const { MessageChannel, receiveMessageOnPort, Worker } = require("node:worker_threads");

const RELAY = require.resolve("./relay.cjs");

class Pipe {
  #posted = new Int32Array(new SharedArrayBuffer(4));
  #port;

  /** @param {string} command */
  constructor(command) {
    const { port1, port2 } = new MessageChannel();
    // Under jest, only this copy of the environment has a test's changes.
    const workerData = { command, env: { ...process.env }, port: port2, posted: this.#posted };
    // The runner's own flags, such as a loader, are not for the relay.
    new Worker(RELAY, { workerData, transferList: [port2], execArgv: [], env: {} }).unref();
    this.#port = port1;
    port1.unref();
  }

  /**
   * Sends text, and waits for the next line.
   * @param {string} text
   * @returns {string}
   */
  exchange(text) {
    this.#port.postMessage(text);
    for (;;) {
      const posted = Atomics.load(this.#posted, 0);
      const { message } = receiveMessageOnPort(this.#port) ?? {};
      if (typeof message === "string") return message;
      if (message) throw new Error(message.ended);
      Atomics.wait(this.#posted, 0, posted);
    }
  }

  /** Ends the child's input, and so the child. */
  end() {
    this.#port.close();
  }
}

module.exports = { Pipe };
