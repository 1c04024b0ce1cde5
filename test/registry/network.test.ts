import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { extensionSource, type Interceptor, registry } from "../support/registry.ts";
import { writeTree } from "../support/sandbox.ts";
import { setUp } from "./support.ts";

const forTarballs =
  (interceptor: Interceptor): Interceptor =>
  (incoming, response) =>
    incoming.url?.endsWith(".tgz") && interceptor(incoming, response);

const FAULTS: [string, Interceptor, RegExp][] = [
  ["fails", (_, response) => response.writeHead(503).end(), /HTTP 503 \(REGISTRY_UNAVAILABLE\)/],
  ["limits requests", (_, response) => response.writeHead(429, { "retry-after": "3600" }).end(), /limiting requests/],
  ["wants a login", (_, response) => response.writeHead(401).end(), /REGISTRY_AUTH[\s\S]*npm login/],
  ["says nothing", () => true, /sent nothing for 0\.3 s/],
  ["hangs up", (incoming) => incoming.socket.destroy(), /could not fetch/],
  ["serves a web page", (_, response) => response.end("<html>"), /did not answer as an npm registry does/],
  [
    "redirects for ever",
    (incoming, response) => response.writeHead(302, { location: incoming.url }).end(),
    /without end/,
  ],
  ["serves other bytes", forTarballs((_, response) => response.end("other")), /INTEGRITY_MISMATCH/],
  [
    "announces a huge download",
    forTarballs((_, response) => response.writeHead(200, { "content-length": 2 ** 31 }).write("x")),
    /512 MiB/,
  ],
];

test.each(FAULTS)(
  "a registry that %s gives a clear error and leaves the old version",
  async (name, fault, complaint) => {
    const { npm, box, files } = await setUp();
    await box.ok(["install", "npm:kit"]);
    const before = files();
    npm.publish({ name: "kit", version: "2.0.0" });
    npm.intercept(fault);
    const { code, stderr } = await box.run(["update"], {
      env: name === "says nothing" ? { npm_config_fetch_timeout: "300" } : {},
    });
    expect(stderr).toMatch(complaint);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect([code, files()]).toEqual([1, before]);
  },
);

test("a rate limit, a server error and a large download that is cut short are retried", async () => {
  const { npm, box } = await setUp();
  const { tarball } = npm.publish(
    { name: "kit", version: "2.0.0" },
    { "extensions/a.ts": extensionSource("a"), noise: randomBytes(3_000_000) },
  );
  const metadata = [429, 500];
  let cuts = 1;
  npm.intercept((incoming, response) => {
    if (!incoming.url?.endsWith(".tgz"))
      return metadata.length > 0 && response.writeHead(metadata.shift() as number, { "retry-after": "0" }).end();
    if (cuts-- <= 0) return false;
    response
      .writeHead(200, { "content-length": tarball.length })
      .write(tarball.subarray(0, 2_000_000), () => response.destroy());
    return true;
  });
  await box.ok(["install", "npm:kit"]);
  expect(npm.requests).toHaveLength(5);
  await box.ok(["verify"]);
});

test("a scoped registry gets its token from a real-life .npmrc, and nobody else does, even by redirect", async () => {
  const { npm, box } = await setUp();
  const corporate = await registry();
  const { path, tarball } = corporate.publish({ name: "@corp/kit", version: "1.0.0", dependencies: { kit: "1" } });
  npm.tarballs.set("/cdn.tgz", tarball);
  corporate.intercept(({ url, headers }, response) => {
    if (headers.authorization !== "Bearer s3cret") return response.writeHead(401).end();
    return url === path && response.writeHead(302, { location: `${npm.url}cdn.tgz` }).end();
  });
  const npmrc = `\ufeff@corp:registry = "${corporate.url}"\r\n; comment\r\n${corporate.url.slice("http:".length)}:_authToken=\${TOKEN}\r\n`;
  writeTree(box.home, { ".npmrc": npmrc });
  const refused = await box.run(["install", "npm:@corp/kit"], { env: { TOKEN: "wr0ng" } });
  expect(refused.stderr).toContain("REGISTRY_AUTH");
  expect(refused.stderr).not.toContain("wr0ng");
  await box.ok(["install", "npm:@corp/kit"], { env: { TOKEN: "s3cret" } });
  expect(npm.requests.map((seen) => seen.path)).toContain("/cdn.tgz");
  expect(npm.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
});

test("a locked install finds a tarball that is not where npm's layout would have it", async () => {
  const { npm, box, files, machine } = await setUp();
  npm.tarballs.set("/blobs/1", npm.tarballs.get("/kit/-/kit-1.0.0.tgz") as Buffer).delete("/kit/-/kit-1.0.0.tgz");
  npm.packuments.get("kit").versions["1.0.0"].dist = { tarball: `${npm.url}blobs/1` };
  await box.ok(["install", "npm:kit"]);
  const other = machine();
  other.box.writeAgent({ "settings.json": files()[0], "pi-lock.json": files()[1] });
  await other.box.ok(["install", "--frozen"]);
  expect(await other.versions()).toEqual({ kit: "1.0.0" });
});

const relayTo =
  (target: string): Interceptor =>
  (incoming, response) =>
    request(new URL(new URL(incoming.url ?? "", target).pathname, target), (reply) => reply.pipe(response)).end();

test("npm's proxy is used, unless the host is exempt", async () => {
  const { npm, box } = await setUp();
  const proxy = await registry();
  proxy.intercept(relayTo(npm.url));
  await box.ok(["install", "npm:kit"], { env: { npm_config_proxy: proxy.url } });
  expect(proxy.requests).toHaveLength(2);
  await box.ok(["outdated"], { env: { HTTP_PROXY: proxy.url } });
  await box.ok(["outdated"], { env: { HTTP_PROXY: proxy.url, NO_PROXY: "127.0.0.1" } });
  expect(proxy.requests).toHaveLength(3);
});

test("a private certificate authority is refused until cafile names it", async () => {
  const { npm, box } = await setUp();
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(box.root, name));
  const subject = ["-subj", "/CN=registry", "-addext", "subjectAltName=IP:127.0.0.1"];
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  execFileSync("openssl", ["req", "-x509", ...newKey, "-keyout", key, "-out", cert, ...subject], { stdio: "ignore" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, relayTo(npm.url));
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  box.env.npm_config_registry = `https://127.0.0.1:${(server.address() as any).port}`;
  expect((await box.run(["install", "npm:kit"])).stderr).toMatch(/self.signed certificate/);
  await box.ok(["install", "npm:kit"], { env: { npm_config_cafile: cert } });
});
