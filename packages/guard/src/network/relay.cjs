// Runs in the sandbox. Each socket beside it is named after a port, and is offered there on the sandbox's loopback.
const { once } = require("node:events");
const { closeSync, readdirSync } = require("node:fs");
const { connect, createServer } = require("node:net");
const { pipeline } = require("node:stream");

// A command that ends every `node` should keep its network.
process.title = "guard-relay";

function offer(port) {
  const server = createServer({ allowHalfOpen: true }, (client) =>
    pipeline(client, connect({ path: `${__dirname}/${port}`, allowHalfOpen: true }), client, () => {}),
  );
  return once(server.listen(Number(port), "127.0.0.1"), "listening");
}

// The command starts when this output closes.
Promise.all(readdirSync(__dirname).filter(Number).map(offer)).then(() => closeSync(1));
