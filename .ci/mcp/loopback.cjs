// server-everything has no host option, and would otherwise listen on every interface.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (/** @type {any} */ port, /** @type {any[]} */ ...rest) {
  return listen.call(this, { port: Number(port), host: "127.0.0.1" }, rest.find((item) => typeof item === "function"));
};
