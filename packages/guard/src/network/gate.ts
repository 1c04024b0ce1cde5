import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { isListed, localPorts } from "./hosts.ts";
import { createProxy, splice } from "./proxy.ts";

/*
 * A sandbox with a list of hosts has no network of its own. It gets a folder of Unix sockets, served from here, and a
 * relay that offers them on its loopback: one is an HTTP proxy, and the others lead to ports of this machine.
 */

const PROXY_PORT = 31_280;
/** Starts the relay, waits until it closes its output, and then becomes the command. */
const START = ': "$(NODE_OPTIONS= "$0" "$1" </dev/null &)"; shift; exec "$@"';

export interface Gate {
  /** Arguments for bubblewrap. */
  mount: string[];
  env: Record<string, string>;
  /** What the sandbox runs, with the command appended. */
  starter: string[];
  /** Gives the addresses that were refused. */
  close(): string[];
}

function proxyVariables(): Record<string, string> {
  const url = `http://127.0.0.1:${PROXY_PORT}`;
  const values = { http_proxy: url, https_proxy: url, all_proxy: url, no_proxy: "localhost,127.0.0.1,::1" };
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => [name, name.toUpperCase()].map((each) => [each, value])),
  );
}

function forwardTo(port: number): Server {
  return createServer({ allowHalfOpen: true }, (client) =>
    splice(client, connect({ host: "localhost", port, allowHalfOpen: true })),
  );
}

/** Opens the way to `hosts` for one command. */
export async function openGate(hosts: string[]): Promise<Gate> {
  // Not in $TMPDIR, since a socket's path must be short.
  const dir = mkdtempSync("/tmp/pi-gate-");
  const relay = join(dir, "relay.cjs");
  copyFileSync(join(import.meta.dirname, "relay.cjs"), relay);
  const refused = new Set<string>();
  const clients = new Set<Socket>();
  const proxy = createProxy((address) => {
    if (!isListed(hosts, address)) refused.add(address);
    return !refused.has(address);
  });
  const servers = new Map<number, Server>(localPorts(hosts).map((port) => [port, forwardTo(port)]));
  for (const [port, server] of servers.set(PROXY_PORT, proxy)) {
    server.on("connection", (client) => clients.add(client.on("close", () => clients.delete(client))));
    await once(server.unref().listen(join(dir, String(port))), "listening");
  }
  return {
    mount: ["--ro-bind", dir, dir],
    env: proxyVariables(),
    starter: ["/bin/sh", "-c", START, process.execPath, relay],
    close() {
      for (const server of servers.values()) server.close();
      for (const client of clients) client.destroy();
      rmSync(dir, { recursive: true, force: true });
      return [...refused];
    },
  };
}
