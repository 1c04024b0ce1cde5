import { existsSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { PierError } from "../../src/base/errors.ts";
import { readArchive } from "../../src/registry/store/archive.ts";
import { extensionSource, makeTar, makeTarball, type TarEntry } from "../support/registry.ts";
import { setUp } from "./support.ts";

const link = (path: string, linkpath: string): TarEntry => ({ path, linkpath, type: "SymbolicLink" });

test.each<[string, TarEntry[]]>([
  ["a climbing path", [{ path: "package/../../escaped" }]],
  ["a climbing path with backslashes", [{ path: "package\\..\\..\\escaped" }]],
  ["an absolute path", [{ path: "/tmp/escaped" }]],
  ["a drive letter", [{ path: "C:/escaped" }]],
  ["a file below a link", [link("package/door", "."), { path: "package/door/escaped" }]],
  ["a link below a link", [link("package/a/up", ".."), link("package/a/up/out", "../..")]],
  ["a file that is also a link", [link("package/a", "b"), { path: "package/a" }]],
  ["a hard link to outside", [{ path: "package/a", type: "Link", linkpath: "/etc/passwd" }]],
])("an archive with %s is refused", async (_, entries) => {
  await expect(readArchive(makeTar(entries), "kit")).rejects.toMatchObject({ code: "UNSAFE_ARCHIVE" });
});

test("a link cannot climb by way of another link", async () => {
  const { links } = await readArchive(makeTar([link("package/a/up", ".."), link("package/out", "a/up/../..")]), "kit");
  expect(links.get("out")).toBe(".");
});

test("long names, any top folder, hard links, modes and a plain tar are read", async () => {
  const long = `${"d".repeat(120)}/é ${"f".repeat(120)}`;
  const tar = makeTar([
    { path: `kit-1.0/${long}`, content: "text" },
    { path: "kit-1.0/run", content: "#!", mode: 0o4755 },
    { path: "kit-1.0/again", type: "Link", linkpath: "kit-1.0/run" },
  ]);
  for (const bytes of [tar, gunzipSync(tar)]) {
    const { files } = await readArchive(bytes, "kit");
    expect([...files].map(([path, { data, executable }]) => [path, String(data), executable])).toEqual([
      [long, "text", false],
      ["run", "#!", true],
      ["again", "#!", true],
    ]);
  }
});

test("an archive past either limit is refused from its headers", async () => {
  await expect(readArchive(makeTar([{ path: "package/bomb", size: 2 ** 31 }]), "kit")).rejects.toMatchObject({
    code: "PACKAGE_TOO_LARGE",
  });
  const header = gunzipSync(makeTar([{ path: "package/a" }])).subarray(0, 512);
  await expect(readArchive(Buffer.alloc(512 * 100_001, header), "kit")).rejects.toMatchObject({
    code: "PACKAGE_TOO_LARGE",
  });
});

test("an archive that is cut short never passes for a whole file", async () => {
  const content = "x".repeat(3000);
  const gzipped = makeTarball({ a: content });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(gzipped, gunzipSync(gzipped)), fc.nat(), async (bytes, cut) => {
      const outcome = await readArchive(bytes.subarray(0, cut % bytes.length), "kit").catch((error) => error);
      if (!(outcome instanceof PierError)) expect(String(outcome.files.get("a").data)).toBe(content);
    }),
    { seed: 7, numRuns: 200 },
  );
});

test("the command refuses a tarball whose path or link leaves the package, and a bin cannot point outside", async () => {
  const { npm, box, files, list } = await setUp();
  const good = { path: "package/extensions/a.ts", content: extensionSource("a") };
  const escaped = join(box.root, "escaped");
  for (const bad of [{ path: `package/${"../".repeat(20)}${escaped}` }, link("package/skills", box.home)]) {
    box.writeProject({ "bad.tgz": makeTar([good, bad]) });
    expect(await box.run(["install", "./bad.tgz"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("UNSAFE_ARCHIVE"),
    });
  }
  npm.publish(
    {
      name: "tool",
      version: "1.0.0",
      bin: { [`${"../".repeat(20)}${escaped}`]: "cli.js", peek: "../../package.json", "..": "cli.js" },
    },
    { "cli.js": "" },
  );
  npm.publish({ name: "kit", version: "2.0.0", dependencies: { tool: "1" } });
  expect(files()).toEqual([undefined, undefined]);
  await box.ok(["install", "npm:kit"]);
  const bin = join((await list())[0].path, "node_modules/.bin");
  expect([escaped, join(bin, "escaped")].map(existsSync)).toEqual([false, true]);
});
