import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "../support/git.ts";
import type { Manifest, Registry } from "../support/registry.ts";
import { extensionSource } from "../support/registry.ts";
import { setUp } from "./support.ts";

/** A library that exports its own version and what it sees of each dependency. */
function library(npm: Registry, manifest: Manifest) {
  const seen = Object.keys(manifest.dependencies ?? {}).map((name) => `get "${name}"() { return require("${name}"); }`);
  return npm.publish(manifest, { "index.js": `module.exports = { version: "${manifest.version}", ${seen} };` });
}

test("each dependent gets a version that it asked for, through conflicts, cycles and aliases", async () => {
  const { npm, box, list, lock } = await setUp();
  for (const version of ["1.0.0", "1.5.0", "2.0.0"]) library(npm, { name: "@acme/base", version });
  library(npm, { name: "left", version: "1.0.0", dependencies: { "@acme/base": "^2", right: "1" } });
  library(npm, { name: "right", version: "1.0.0", dependencies: { "@acme/base": "^1", left: "1" } });
  npm.publish({
    name: "kit",
    version: "2.0.0",
    dependencies: { "@acme/base": "1.0.0", left: "*", old: "npm:@acme/base@~1.5" },
    devDependencies: { absent: "1" },
  });
  await box.ok(["install", "npm:kit"]);
  const load = createRequire(join((await list())[0].path, "package.json"));
  const seen = [load("@acme/base"), load("old"), load("left")["@acme/base"], load("left").right["@acme/base"]];
  expect(seen.map(({ version }) => version)).toEqual(["1.0.0", "1.5.0", "2.0.0", "1.0.0"]);
  expect(load("left").right.left).toBe(load("left"));
  expect(Object.keys(lock().packages["npm:kit"].dependencies)).toEqual(
    ["@acme/base", "left", "left/node_modules/@acme/base", "old", "right"].map((name) => `node_modules/${name}`),
  );
});

test("a plugin finds the peer that its dependent supplies, though another version or copy is at the top", async () => {
  const { npm, box, list } = await setUp();
  for (const version of ["1.0.0", "2.0.0"]) library(npm, { name: "zcore", version });
  for (const [name, range] of Object.entries({ plugin: "2", shared: "2" }))
    npm.publish(
      { name, version: "1.0.0", peerDependencies: { zcore: range } },
      { "index.js": 'exports.core = require("zcore");' },
    );
  library(npm, { name: "app", version: "1.0.0", dependencies: { plugin: "1", shared: "1", zcore: "2" } });
  npm.publish({ name: "kit", version: "2.0.0", dependencies: { app: "1", shared: "1", zcore: "1" } });
  await box.ok(["install", "npm:kit"]);
  const app = createRequire(join((await list())[0].path, "package.json"))("app");
  expect(app.plugin.core).toBe(app.zcore);
  expect(app.shared.core).toBe(app.zcore);
});

test("a ring of conflicting versions is closed, and installs from the lock", async () => {
  const { npm, box, files, machine } = await setUp();
  for (const [name, version, dependencies] of [
    ["a", "1.0.0", { b: "1" }],
    ["b", "1.0.0", { a: "2" }],
    ["a", "2.0.0", { b: "2" }],
    ["b", "2.0.0", { a: "1" }],
  ] as const)
    library(npm, { name, version, dependencies });
  npm.publish({ name: "kit", version: "2.0.0", dependencies: { a: "1" } });
  await box.ok(["install", "npm:kit"]);
  const other = machine();
  other.box.writeAgent({ "settings.json": files()[0], "pi-lock.json": files()[1] });
  await other.box.ok(["install", "--frozen"]);
  await other.box.ok(["verify"]);
  let node = createRequire(join((await other.list())[0].path, "package.json"))("a");
  const majors = [..."babababab"].map((name) => (node = node[name]).version[0]);
  expect(majors.join("")).toBe("122112211");
});

test("the lock does not depend on the order in which the registry answers", async () => {
  const { npm, machine } = await setUp();
  for (const version of ["1.0.0", "1.1.0"]) library(npm, { name: "shared", version });
  library(npm, { name: "a", version: "1.0.0", dependencies: { shared: "^1" } });
  library(npm, { name: "b", version: "1.0.0", dependencies: { shared: "1.0.0" } });
  npm.publish({ name: "kit", version: "2.0.0", dependencies: { a: "1", b: "1" } });
  const lockWhenLate = async (late: string) => {
    const { box, files } = machine();
    let release = () => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    const stop = npm.intercept(({ url }) => (url === late ? held : void (url?.includes("shared-") && release())));
    await box.ok(["install", "npm:kit"]);
    stop();
    return files();
  };
  expect(await lockWhenLate("/a")).toEqual(await lockWhenLate("/b"));
});

test("host peers are never installed or asked about, and the package's other peers are", async () => {
  const { npm, box, lock } = await setUp();
  library(npm, { name: "peer", version: "1.0.0" });
  const peers = (range: string) => ({
    "@earendil-works/pi-coding-agent": range,
    "@mariozechner/pi-tui": range,
    typebox: range,
    peer: "1",
    extra: "1",
  });
  const peerDependenciesMeta = { extra: { optional: true } };
  npm.publish({ name: "a", version: "1.0.0", peerDependencies: peers("^0.1"), peerDependenciesMeta });
  npm.publish({ name: "b", version: "1.0.0", peerDependencies: peers("^0.2"), peerDependenciesMeta });
  await box.ok(["install", "npm:a", "npm:b"]);
  await box.ok(["update"]);
  await box.ok(["remove", "a"]);
  expect(Object.keys(lock().packages["npm:b"].dependencies)).toEqual(["node_modules/peer"]);
  expect(npm.requests.filter(({ path }) => /pi-|typebox|extra/.test(path))).toEqual([]);
});

test("every platform's optional dependencies are locked, and only this one's are fetched", async () => {
  const { npm, box, list, lock } = await setUp();
  library(npm, { name: "runtime", version: "1.0.0" });
  library(npm, { name: "here", version: "1.0.0", os: [process.platform], cpu: [process.arch] });
  library(npm, { name: "there", version: "1.0.0", os: [`!${process.platform}`], dependencies: { runtime: "1" } });
  npm.publish({ name: "kit", version: "2.0.0", optionalDependencies: { here: "1", there: "1", unpublished: "1" } });
  await box.ok(["install", "npm:kit"]);
  expect(Object.keys(lock().packages["npm:kit"].dependencies)).toEqual([
    "node_modules/here",
    "node_modules/there",
    "node_modules/there/node_modules/runtime",
  ]);
  expect(
    npm.requests
      .map(({ path }) => path)
      .filter((path) => path.endsWith(".tgz"))
      .sort(),
  ).toEqual(["/here/-/here-1.0.0.tgz", "/kit/-/kit-2.0.0.tgz"]);
  expect(existsSync(join((await list())[0].path, "node_modules/here/index.js"))).toBe(true);
});

test("a bundled dependency is used as it came, and keeps its place against another version", async () => {
  const { npm, box, list } = await setUp();
  library(npm, { name: "inner", version: "2.0.0" });
  library(npm, { name: "user", version: "1.0.0", dependencies: { inner: "2" } });
  npm.publish(
    { name: "kit", version: "2.0.0", dependencies: { inner: "1", user: "1" }, bundleDependencies: ["inner"] },
    {
      "extensions/a.ts": extensionSource("a"),
      "node_modules/inner/package.json": { name: "inner", version: "1.0.0" },
      "node_modules/inner/index.js": 'exports.version = "bundled";',
    },
  );
  await box.ok(["install", "npm:kit"]);
  const load = createRequire(join((await list())[0].path, "package.json"));
  expect([load("inner").version, load("user").inner.version]).toEqual(["bundled", "2.0.0"]);
  await box.ok(["verify"]);
});

test("dependencies from git or a tarball's address are pinned without the address, and run no script", async () => {
  const { npm, box, files, machine } = await setUp();
  const marker = join(box.root, "ran");
  const { path } = library(npm, { name: "hosted", version: "3.0.0" });
  const hosted = `${npm.url}${path.slice(1)}?token=hunter2`;
  const repository = createRepository(join(box.root, "dep"), {
    "package.json": { name: "from-git", scripts: { prepare: `touch ${marker}` }, dependencies: { hosted } },
    "index.js": "exports.n = 1;",
  });
  npm.publish({ name: "kit", version: "2.0.0", dependencies: { "from-git": `git+${repository.url}#main` } });
  await box.ok(["install", "npm:kit"]);
  expect(files()[1]).not.toMatch(new RegExp(`hunter2|127\\.0\\.0\\.1|${box.root}`));
  repository.commit({ "index.js": "exports.n = 2;" });

  const other = machine();
  other.box.writeAgent({ "settings.json": files()[0], "pi-lock.json": files()[1] });
  await other.box.ok(["install", "--frozen"]);
  await other.box.ok(["verify", "--offline"]);
  const load = createRequire(join((await other.list())[0].path, "package.json"));
  expect([load("from-git").n, load("hosted").version, existsSync(marker)]).toEqual([1, "3.0.0", false]);
});

test.each([
  [{ absent: "1" }, /no package named absent[\s\S]*dependency of kit/],
  [{ sibling: "workspace:*" }, /UNSUPPORTED_DEPENDENCY/],
  [{ outside: "file:../../kit" }, /UNSUPPORTED_DEPENDENCY/],
  [{ "../../escape": "npm:kit@1" }, /UNSUPPORTED_DEPENDENCY/],
])("dependencies %j refuse the install", async (dependencies, complaint) => {
  const { npm, box } = await setUp();
  npm.publish({ name: "kit", version: "2.0.0", dependencies });
  expect(await box.run(["install", "npm:kit"])).toMatchObject({ code: 1, stderr: expect.stringMatching(complaint) });
});
