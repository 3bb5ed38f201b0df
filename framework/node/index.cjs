// Runs a Plumbline conformance suite inside node:test, vitest or jest.
const { bind } = require("./lib/bind.cjs");
const { context, Rejected, skip } = require("./lib/calls.cjs");
const { serve } = require("./lib/serve.cjs");

module.exports = { bind, context, Rejected, serve, skip };
