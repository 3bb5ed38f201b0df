// The `plumbline` command, started beside the test runner. See docs/companion.md.
const { findCommand } = require("./command.cjs");
const { Pipe } = require("./pipe.cjs");

/**
 * @typedef {{ id: string, skip?: string, known?: string, request?: string }} Case
 * @typedef {{ status: "pass" | "fail" | "skip" | "known", message?: string, summary?: string }} Verdict
 */

class Companion {
  #pipe = new Pipe(findCommand());
  #responder;
  /** Counts the conversations, so that one which the runner has timed out says no more. */
  #turn = 0;
  /**
   * A case that has begun on the plan's request, which the command does not know of yet.
   * @type {number | undefined}
   */
  #untold;

  /**
   * @param {object} opening
   * @param {import("./responder.cjs").Responder} responder
   */
  constructor(opening, responder) {
    this.#responder = responder;
    const hello = read(this.#pipe.exchange(JSON.stringify({ op: "open", protocol: 1, ...opening })));
    /** @type {{ suite: string, name: string, cases: Case[] }} */
    this.plan = read(this.#pipe.exchange(responder.greet(hello)));
  }

  /**
   * @param {number} index
   * @returns {Verdict | Promise<Verdict>}
   */
  case(index) {
    const { request } = this.plan.cases[index];
    const turn = this.#nextTurn();
    if (request === undefined) return this.#converse(`{"op":"case","case":${index}}`, turn);
    /** @param {string} reply */
    const judge = (reply) => this.#converse(`{"op":"case","case":${index},"answered":true}\n${reply}`, turn);
    const reply = this.#responder.answer(request);
    if (typeof reply === "string") return judge(reply);
    this.#untold = index;
    return reply.then(judge);
  }

  gate() {
    return this.#converse('{"op":"gate"}', this.#nextTurn());
  }

  /** @returns {Verdict} */
  close() {
    this.#nextTurn();
    try {
      return read(this.#pipe.exchange('{"op":"close"}'));
    } finally {
      this.#pipe.end();
    }
  }

  /** A case that the runner has timed out is asked for and left unanswered, so that it fails. */
  #nextTurn() {
    if (this.#untold !== undefined) this.#pipe.exchange(`{"op":"case","case":${this.#untold}}`);
    this.#untold = undefined;
    return ++this.#turn;
  }

  /**
   * Answers the command's requests until it gives a verdict.
   * @param {string} text
   * @param {number} turn
   * @returns {Verdict | Promise<Verdict>}
   */
  #converse(text, turn) {
    if (turn !== this.#turn) throw new Error("another case began before this one ended; run them one at a time");
    this.#untold = undefined;
    for (;;) {
      const line = this.#pipe.exchange(text);
      if (!line.startsWith('{"id":')) return read(line);
      const reply = this.#responder.answer(line);
      if (typeof reply !== "string") return reply.then((later) => this.#converse(later, turn));
      text = reply;
    }
  }
}

/** @param {string} line */
function read(line) {
  const message = JSON.parse(line);
  if (message.op === "error") throw new Error(message.message);
  return message;
}

module.exports = { Companion };
