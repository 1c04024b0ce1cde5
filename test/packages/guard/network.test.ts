import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { registry } from "../../support/registry.ts";
import { requireBubblewrap } from "../bubblewrap.ts";
import { bash, guarded } from "./support.ts";

beforeEach(requireBubblewrap);

/** Answers with the request's target and `Host`. As a proxy, it answers so inside a tunnel too. */
async function serve(...address) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.headers["proxy-authorization"]);
    response.end(`${request.url} at ${request.headers.host}`);
  });
  server.on("connect", (request, socket) => {
    seen.push(`${request.url} ${request.headers["proxy-authorization"]}`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(server.listen(...address), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { seen, host: `${address[1]}:${server.address().port}` };
}

const CLIENT = `
const http = require("node:http");
const [way, host] = process.argv.slice(2);
const print = (reply) => (reply.statusCode === 200 ? reply.pipe(process.stdout) : process.exit(1));
const get = (...request) => http.get(...request, print).on("error", ({ code }) => console.log(code, (process.exitCode = 1)));
if (way === "socket") get({ socketPath: host });
if (way === "direct") get("http://" + host);
if (way === "proxy") get(process.env.http_proxy, { path: "http://" + host, headers: { host: "other.test" } });
if (way === "tunnel")
  http.request(process.env.HTTPS_PROXY, { method: "CONNECT", path: host }).end().on("connect", (reply, socket) =>
    reply.statusCode === 200 ? get("http://" + host, { createConnection: () => socket }) : process.exit(1));
`;

async function withClient(config) {
  const guard = await guarded(config);
  guard.box.writeProject({ "client.cjs": CLIENT });
  return guard;
}

const ask = (way, host) => bash(`node client.cjs ${way} ${host}`);

test("by default a command reaches no service of this machine, and is told what it can reach", async () => {
  const { box, attempt } = await withClient("");
  const [local, other] = [await serve(0, "127.0.0.1"), await serve(0, "127.0.0.2")];
  // Where only this test's sandbox sees it.
  const socket = join(box.agentDir, "service.sock");
  await serve(socket);
  const told = await attempt([
    ask("direct", local.host),
    ask("proxy", local.host),
    ask("tunnel", other.host),
    ask("socket", socket),
  ]);
  expect(told[0]).toMatch(/ECONNREFUSED[\s\S]*only these hosts.*registry.npmjs.org/);
  expect(told[1]).toContain(`${local.host} was refused. The user can list it`);
  expect(told[2]).toContain(`${other.host} was refused`);
  expect(told[3]).toContain("exited with code 1");
  expect([...local.seen, ...other.seen]).toEqual([]);
});

test("listed hosts and ports are reached, except in a rehearsal", async () => {
  const [local, other] = [await serve(0, "127.0.0.1"), await serve(0, "127.0.0.2")];
  const { box, attempt } = await withClient(`network: [${local.host}, ${other.host}]`);
  const told = await attempt([ask("direct", local.host), ask("proxy", other.host), ask("tunnel", other.host)]);
  expect([...told]).toEqual([local, other, other].map(({ host }) => `/ at ${host}`));
  box.writeAgent({ "config/guard.yaml": "network: true" });
  expect((await attempt([ask("direct", other.host)]))[0]).toBe(`/ at ${other.host}`);
  expect((await attempt([ask("direct", other.host)], ["--rehearse"]))[0]).toContain("cannot use the network");
});

test("behind a proxy, listed hosts are reached through it, and its password stays outside", async () => {
  const upstream = await serve(0, "127.0.0.1");
  const { attempt } = await withClient("network: ['*.example.test']");
  const proxy = `http://me:hush@${upstream.host}`;
  const told = await attempt([ask("proxy", "a.example.test"), ask("tunnel", "b.example.test:443"), bash("env")], [], {
    env: { HTTP_PROXY: proxy, https_proxy: proxy, NO_PROXY: "127.0.0.1" },
  });
  expect(told.slice(0, 2)).toEqual(["http://a.example.test/ at a.example.test", "/ at b.example.test:443"]);
  const credentials = `Basic ${btoa("me:hush")}`;
  expect(upstream.seen).toEqual([credentials, `b.example.test:443 ${credentials}`, undefined]);
  expect(told[2]).not.toContain("hush");
});

test("npm installs from the user's registry with no configuration, but read-only mode has no network", async () => {
  const npm = await registry();
  npm.publish({ name: "kit", version: "1.0.0" }, { "index.js": "1" });
  const { box, attempt } = await withClient("");
  box.env.npm_config_registry = npm.url;
  box.writeProject({ "package.json": {} });
  await attempt([bash("npm install --no-audit --no-update-notifier kit")]);
  expect(box.read("node_modules/kit/index.js")).toBe("1");
  const [told] = await attempt([ask("direct", new URL(npm.url).host)], ["--guard", "read-only"]);
  expect(told).toContain("cannot use the network");
});
