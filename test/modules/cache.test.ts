import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { registry } from "../support/registry.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { report, reporting } from "./support.ts";

/** Reports `value`, and whether this process has loaded the native compiler. */
const ENTRY = `import { value } from "./value.ts";
  ${reporting("{ value, compiled: Object.keys(require.cache).some((path) => path.includes('oxc-transform')) }")}`;

function filesUnder(dir: string) {
  return readdirSync(dir, { recursive: true, encoding: "utf8" })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path).isFile());
}

function localExtension(box: Sandbox = sandbox()) {
  box.writeProject({ "ext/index.ts": ENTRY, "ext/value.ts": "export const value: number = 1" });
  return box;
}

test("the second start compiles nothing", async () => {
  const box = localExtension();
  expect(await report(box)).toEqual({ value: 1, compiled: true });
  expect(await report(box)).toEqual({ value: 1, compiled: false });
});

test("an edit that keeps the size and the modification time is seen", async () => {
  const box = localExtension();
  const path = join(box.project, "ext/value.ts");
  utimesSync(path, 1000, 1000);
  // Only a file that has stood still for a while is recognised without being read.
  await vi.waitUntil(() => Date.now() - statSync(path).ctimeMs > 100, 30_000);
  await report(box);
  writeFileSync(path, "export const value: number = 2");
  utimesSync(path, 1000, 1000);
  expect((await report(box)).value).toBe(2);
});

test("a damaged cache is rebuilt without a word", async () => {
  const box = localExtension();
  await report(box);
  const damages = [
    (bytes: Buffer) => bytes.subarray(0, bytes.length / 2),
    (bytes: Buffer) => bytes.fill(0xff, bytes.length - 200, bytes.length - 100),
    (bytes: Buffer) => bytes.fill(0),
    () => Buffer.alloc(0),
  ];
  for (const damage of damages) {
    for (const path of filesUnder(join(box.agentDir, "pier/cache/modules")))
      writeFileSync(path, damage(readFileSync(path)));
    expect(await report(box)).toEqual({ value: 1, compiled: true });
  }
  expect((await report(box)).compiled).toBe(false);
});

test("a cache that cannot be written costs only time", async () => {
  const box = localExtension();
  box.writeAgent({ "pier/cache/modules": "a file where the folder belongs" });
  expect(await report(box)).toEqual({ value: 1, compiled: true });
});

test("a fault in a file that may never be imported does not stop an install", async () => {
  const npm = await registry();
  npm.publish(
    { name: "kit", version: "1.0.0", pi: { extensions: ["index.ts"] } },
    {
      "index.ts": `export const later = () => import("./later.ts"); ${reporting("1")}`,
      "later.ts": "import './absent.ts'; const =",
    },
  );
  const box = sandbox(npm.env);
  await box.ok(["install", "npm:kit"]);
  expect(await report(box, [])).toBe(1);
});

test("an install fills the cache, and an edit within the store is still seen", async () => {
  const npm = await registry();
  npm.publish({ name: "dep", version: "1.0.0", type: "module", main: "i.js" }, { "i.js": "export const value = 1" });
  npm.publish(
    { name: "kit", version: "1.0.0", dependencies: { dep: "1" }, pi: { extensions: ["index.ts"] } },
    { "index.ts": ENTRY, "value.ts": "export * from 'dep'" },
  );
  const box = sandbox(npm.env);
  await box.ok(["install", "npm:kit"]);
  expect(await report(box, [])).toEqual({ value: 1, compiled: false });

  const stored = filesUnder(join(box.agentDir, "pier/store")).filter((path) => path.endsWith("i.js"));
  for (const path of stored) {
    rmSync(path);
    writeFileSync(path, "export const value = 2");
  }
  expect((await report(box, [])).value).toBe(2);
});
