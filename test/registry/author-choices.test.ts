import { join } from "node:path";
import { expect, test } from "vitest";
import { createRepository } from "../support/git.ts";
import { extensionSource } from "../support/registry.ts";
import { setUp, toolRepository } from "./support.ts";

const EXTENSION = { "extensions/a.ts": extensionSource("a") };

const npmLock = (packages: object) => ({ lockfileVersion: 3, packages: { "": {}, ...packages } });
const OLD_DEP = npmLock({ "node_modules/dep": { version: "1.0.0" } });

/** A registry with three releases of dep, and two packages that ask for `^1` of it. */
async function withReleases() {
  const world = await setUp();
  for (const version of ["1.0.0", "1.1.0", "2.0.0"]) world.npm.publish({ name: "dep", version });
  for (const name of ["left", "right"]) world.npm.publish({ name, version: "1.0.0", dependencies: { dep: "^1" } });
  /** Installs a source, and gives its dependencies' versions by their folders. */
  const install = async (source: string) => {
    await world.box.ok(["install", source]);
    const [{ dependencies }] = Object.values<any>(world.lock().packages);
    const entries = Object.entries<any>(dependencies);
    return Object.fromEntries(
      entries.map(([folder, { version }]) => [folder.replaceAll("node_modules/", ""), version]),
    );
  };
  return { ...world, install };
}

test.each<[string, object, Record<string, unknown>, object]>([
  ["lock", { dependencies: { left: "1" } }, { "package-lock.json": OLD_DEP }, { left: "1.0.0", dep: "1.0.0" }],
  [
    "first-generation shrinkwrap, before its lock",
    { dependencies: { dep: "^1" } },
    { "npm-shrinkwrap.json": { dependencies: { dep: { version: "1.0.0" } } }, "package-lock.json": npmLock({}) },
    { dep: "1.0.0" },
  ],
  [
    "lock, with an alias and a nested copy",
    { dependencies: { dep: "^1", old: "npm:dep@^1" } },
    {
      "package-lock.json": npmLock({
        "node_modules/a/node_modules/dep": { version: "1.1.0" },
        "node_modules/dep": { version: "1.0.0" },
        "node_modules/old": { name: "dep", version: "1.0.0" },
      }),
    },
    { dep: "1.0.0", old: "1.0.0" },
  ],
  ["manifest, over a stale lock", { dependencies: { dep: "^2" } }, { "package-lock.json": OLD_DEP }, { dep: "2.0.0" }],
  ["manifest, over a broken lock", { dependencies: { dep: "^1" } }, { "package-lock.json": "{" }, { dep: "1.1.0" }],
  [
    "override that refers to a dependency",
    { dependencies: { dep: "2", left: "1" }, overrides: { dep: "$dep" } },
    {},
    { dep: "2.0.0", left: "1.0.0" },
  ],
  [
    "overrides for one dependent and for one range",
    { dependencies: { left: "1", right: "1" }, overrides: { left: { dep: "2" }, "dep@3": "1.0.0" } },
    {},
    { dep: "2.0.0", left: "1.0.0", right: "1.0.0", "right/dep": "1.1.0" },
  ],
])("a repository's dependencies follow its %s", async (_, manifest, files, expected) => {
  const { box, install } = await withReleases();
  expect(await install(toolRepository(box, "one", { "package.json": manifest, ...files }).url)).toEqual(expected);
});

test("a workspace follows its repository's override, whose address a second machine finds again", async () => {
  const { box, install, files, machine } = await withReleases();
  const fork = createRepository(join(box.root, "fork"), { "package.json": { name: "dep", version: "7.0.0" } });
  const { url } = createRepository(join(box.root, "mono"), {
    "package.json": { workspaces: ["app"], overrides: { dep: `git+${fork.url}` } },
    "app/package.json": { name: "app", dependencies: { left: "1" } },
    "app/extensions/a.ts": extensionSource("a"),
  });
  expect(await install(`${url}//app`)).toEqual({ "app/left": "1.0.0", "app/dep": "7.0.0" });
  const other = machine();
  other.box.writeAgent({ "settings.json": files()[0], "pi-lock.json": files()[1] });
  await other.box.ok(["install", "--frozen"]);
});

test("of a published package and its dependencies, only a shrinkwrap counts", async () => {
  const { npm, install } = await withReleases();
  const manifest = { name: "kit", dependencies: { dep: "^1" }, overrides: { dep: "2" } };
  npm.publish({ ...manifest, version: "2.0.0" }, { ...EXTENSION, "package-lock.json": OLD_DEP });
  npm.publish({ ...manifest, version: "3.0.0" }, { ...EXTENSION, "npm-shrinkwrap.json": OLD_DEP });
  npm.publish({ name: "kit", version: "4.0.0", dependencies: { inner: "npm:kit@3" } });
  expect(await install("npm:kit@2")).toEqual({ dep: "1.1.0" });
  expect(await install("npm:kit@3")).toEqual({ dep: "1.0.0" });
  expect(await install("npm:kit@4")).toEqual({ inner: "3.0.0", dep: "1.0.0" });
});
