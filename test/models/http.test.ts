import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createFetch } from "../../src/core/models/http/fetch.ts";
import { sandboxWithModel } from "../support/model.ts";
import { listen, NO_RETRIES, provider, serve } from "./support.ts";

const fetch = createFetch(0, { lean: false });
const POST = { method: "POST", body: "{}", headers: { "content-type": "application/json", "x-api-key": "secret" } };

const forwardTo = (origin) => (request, response) => {
  const { method, headers } = request;
  const outgoing = httpRequest(new URL(request.url, origin), { method, headers }, (reply) => {
    reply.pipe(response.writeHead(reply.statusCode, reply.headers));
  });
  request.pipe(outgoing);
};

async function startProxy() {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url}`);
    forwardTo(undefined)(request, response);
  });
  server.on("connect", (request, client) => {
    seen.push(`CONNECT ${request.url} ${request.headers["proxy-authorization"]}`);
    const upstream = connect(Number(request.url.split(":")[1]), "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  return { seen, host: await listen(server) };
}

test.each([
  ["gzip", gzipSync],
  ["deflate", deflateSync],
  ["br", brotliCompressSync],
])("a body in %s is decompressed", async (encoding, compress) => {
  const url = await serve((_, response) =>
    response.writeHead(200, { "content-encoding": encoding }).end(compress("é")),
  );
  expect(await (await fetch(url)).text()).toBe("é");
});

test("a redirect keeps the body, and drops credentials when it leaves the origin", async () => {
  const echo = async (request, response) => response.end(`${await text(request)} ${request.headers["x-api-key"]}`);
  const other = await serve(echo);
  const url = await serve((request, response) => {
    const location = { "/near": "/echo", "/far": other, "/loop": "/loop" }[request.url];
    return location ? response.writeHead(307, { location }).end() : echo(request, response);
  });
  expect(await (await fetch(`${url}/near`, POST)).text()).toBe("{} secret");
  expect(await (await fetch(`${url}/far`, POST)).text()).toBe("{} undefined");
  await expect(fetch(`${url}/loop`, POST)).rejects.toMatchObject({ cause: { message: "too many redirects" } });
});

test("aborting closes the connection, before and during the body", async () => {
  const server = createServer((request, response) => request.url === "/started" && response.write("x"));
  const url = `http://${await listen(server)}`;
  for (const path of ["/silent", "/started"]) {
    const controller = new AbortController();
    const pending = fetch(url + path, { signal: controller.signal });
    const [, response] = await once(server, "request");
    const closed = once(response, "close");
    const outcome = path === "/started" ? (await pending).text() : pending;
    controller.abort();
    await expect(outcome).rejects.toMatchObject({ name: "AbortError" });
    await closed;
  }
});

test.each(["openai-completions", "anthropic-messages"])("the turns of a run over %s reuse connections", async (api) => {
  const call = { toolCalls: [{ name: "bash", arguments: { command: "true" } }] };
  const { box, model } = await sandboxWithModel([...Array(7).fill(call), "done"], { api });
  const server = createServer(forwardTo(model.url));
  let connections = 0;
  server.on("connection", () => connections++);
  box.writeAgent({ "models.json": { providers: { p: provider(`http://${await listen(server)}`, { api }) } } });
  await box.ok(["-p", "go"]);
  expect(model.requests).toHaveLength(8);
  expect(connections).toBeLessThan(4);
});

test.each([
  ["before it answers", { delayMs: 60_000 }],
  ["in the middle of a reply", { text: "half", hold: true }],
])("a server that falls silent %s times out", async (_, reply) => {
  const { box } = await sandboxWithModel([reply]);
  box.writeAgent({ "settings.json": { ...NO_RETRIES, httpIdleTimeoutMs: 200 } });
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/timed out/i) });
});

test("the vendor's SDK waits as long as the user allows", async () => {
  const { box, model } = await sandboxWithModel(["hello"]);
  box.writeAgent({ "settings.json": { httpIdleTimeoutMs: 3_600_000 } });
  await box.ok(["-p", "go"]);
  expect(model.requests[0].headers["x-stainless-timeout"]).toBe("3600");
});

test("a proxy carries model requests and extensions' own, unless NO_PROXY exempts the host", async () => {
  const { box, model } = await sandboxWithModel(() => "hello");
  const proxy = await startProxy();
  const site = await serve(async (request, response) => response.end(await text(request)));
  box.writeAgent({
    "settings.json": { httpProxy: `http://${proxy.host}` },
    "extensions/call.ts": `export default (pi) => pi.on("session_start", async () => {
      const reply = await fetch("${site}/", { method: "PUT", body: new URLSearchParams({ a: "b" }) });
      console.error("got", await reply.text());
    });`,
  });
  expect(await box.ok(["-p", "go"])).toMatchObject({ stdout: "hello\n", stderr: "got a=b\n" });
  expect(proxy.seen).toEqual([`PUT ${site}/`, `POST ${model.url}/chat/completions`]);
  await box.ok(["-p", "go"], { env: { NO_PROXY: "127.0.0.1" } });
  expect(proxy.seen).toHaveLength(2);
});

test("HTTPS needs a trusted certificate, and is tunnelled through HTTPS_PROXY", async (context) => {
  const { box, model } = await sandboxWithModel(() => "hello");
  const command =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
  context.skip(spawnSync("openssl", command.split(" "), { cwd: box.project }).status !== 0, "openssl is not on PATH");
  const host = await listen(
    createSecureServer({ key: box.read("key.pem"), cert: box.read("cert.pem") }, forwardTo(model.url)),
  );
  box.writeAgent({ "models.json": { providers: { p: provider(`https://${host}/v1`) } }, "settings.json": NO_RETRIES });
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/self.signed/) });

  const proxy = await startProxy();
  const env = { NODE_EXTRA_CA_CERTS: "cert.pem" };
  expect(await box.ok(["-p", "go"], { env })).toMatchObject({ stdout: "hello\n" });
  await box.ok(["-p", "go"], { env: { ...env, HTTPS_PROXY: `http://me:pw@${proxy.host}` } });
  expect(proxy.seen).toEqual([`CONNECT ${host} Basic ${btoa("me:pw")}`]);
});

test("an extension that wraps the global fetch sees model requests", async () => {
  const { box } = await sandboxWithModel(["hello"]);
  box.writeAgent({
    "extensions/wrap.ts": `const original = fetch;
      globalThis.fetch = (url, init) => (console.error(init.headers instanceof Headers, typeof init.body, url), original(url, init));
      export default () => {};`,
  });
  expect(await box.ok(["-p", "go"])).toMatchObject({
    stdout: "hello\n",
    stderr: expect.stringMatching(/^true string .*completions/),
  });
});

test("a proxy that never opens its tunnel times out", async () => {
  const { box } = await sandboxWithModel([]);
  const proxy = createServer().on("connect", (_request, socket) =>
    socket
      .on("error", () => {})
      .resume()
      .on("end", () => socket.destroy()),
  );
  box.writeAgent({
    "models.json": { providers: { p: provider("https://127.0.0.1:1") } },
    "settings.json": { ...NO_RETRIES, httpIdleTimeoutMs: 200, httpProxy: `http://${await listen(proxy)}` },
  });
  expect(await box.run(["-p", "go"])).toMatchObject({ code: 1, stderr: expect.stringMatching(/timed out/i) });
});
