import { once } from "node:events";
import type { ClientRequest, IncomingMessage, RequestOptions, Server, ServerResponse } from "node:http";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import { urlToHttpOptions } from "node:url";
import { resolveHttpProxyUrlForTarget } from "@earendil-works/pi-ai/utils/node-http-proxy";

/** When either side fails, both are closed, and that is all that the command needs to be told. */
export function splice(client: Duplex, server: Duplex): void {
  pipeline(client, server, client, () => {});
}

/** Sends a request to the proxy that Pier itself is behind. */
function askProxy(proxy: URL, { method, path, headers }: RequestOptions): ClientRequest {
  const { auth, ...address } = urlToHttpOptions(proxy);
  const credentials = auth && { "proxy-authorization": `Basic ${Buffer.from(auth).toString("base64")}` };
  const send = proxy.protocol === "https:" ? process.getBuiltinModule("node:https").request : request;
  return send({ ...address, method, path, headers: { ...headers, ...credentials } });
}

async function answer(incoming: IncomingMessage, response: ServerResponse, target: URL): Promise<void> {
  // The server would go by this header, which could name a site other than the one that was allowed.
  const options = { method: incoming.method, headers: { ...incoming.headers, host: target.host } };
  const proxy = resolveHttpProxyUrlForTarget(target);
  const outgoing = proxy ? askProxy(proxy, { ...options, path: target.href }) : request(target, options);
  response.on("close", () => outgoing.destroy());
  incoming.pipe(outgoing.on("error", () => response.destroy()));
  const [reply] = await once(outgoing, "response");
  pipeline(reply, response.writeHead(reply.statusCode, reply.headers), () => {});
}

async function openTunnel(target: URL): Promise<Duplex> {
  const proxy = resolveHttpProxyUrlForTarget(target);
  if (!proxy) {
    const socket = connect({ host: target.hostname, port: Number(target.port || 443), allowHalfOpen: true });
    return once(socket, "connect").then(() => socket);
  }
  const path = addressOf(target);
  const [reply, socket, head] = await once(
    askProxy(proxy, { method: "CONNECT", path, headers: { host: path } }).end(),
    "connect",
  );
  socket.unshift(head);
  if (reply.statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`the proxy answered ${reply.statusCode}`);
}

function addressOf({ hostname, port, protocol }: URL): string {
  return `${hostname}:${port || (protocol === "https:" ? 443 : 80)}`;
}

/** An HTTP proxy that goes only where `mayReach` lets it. It does not look inside a tunnel. */
export function createProxy(mayReach: (address: string) => boolean): Server {
  const admit = (url = ""): URL | undefined =>
    URL.canParse(url) && mayReach(addressOf(new URL(url))) ? new URL(url) : undefined;

  return createServer()
    .on("request", (incoming, response) => {
      const target = admit(incoming.url);
      if (target) answer(incoming, response, target).catch(() => response.destroy());
      else response.writeHead(403).end();
    })
    .on("connect", async (incoming, client, head) => {
      client.on("error", () => {}).unshift(head);
      const target = admit(`https://${incoming.url}`);
      const server = target && (await openTunnel(target).catch(() => undefined));
      if (!server) return void client.end(`HTTP/1.1 ${target ? "502 Bad Gateway" : "403 Forbidden"}\r\n\r\n`);
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      splice(client, server);
    });
}
