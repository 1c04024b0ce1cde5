import fc from "fast-check";
import { expect, test } from "vitest";
import { PierError } from "../../src/base/errors.ts";
import { formatLock, parseLock } from "../../src/registry/lock/file.ts";
import { lockKey } from "../../src/registry/lock/key.ts";
import { identityOf, parseSource } from "../../src/registry/source.ts";

const SEEDED = { seed: 7, numRuns: 1000 };

test.each([
  ["npm:kit", { type: "npm", name: "kit" }],
  ["npm:@acme/kit@^1.2 || 2", { type: "npm", name: "@acme/kit", spec: "^1.2 || 2" }],
  ["ssh://git@host.example/repo.git", { url: "ssh://git@host.example/repo.git", path: "repo" }],
  ["ssh://git@host.example:2222/a/b@v1", { url: "ssh://git@host.example:2222/a/b", ref: "v1" }],
  ["git:git.corp.example/a/b/c", { url: "https://git.corp.example/a/b/c", host: "git.corp.example" }],
  ["git:localhost:8080/a/b", { url: "https://localhost:8080/a/b" }],
  ["git:git://host.example/a@main", { url: "git://host.example/a", ref: "main" }],
  ["git+https://host.example/a/b#v2", { url: "https://host.example/a/b", ref: "v2" }],
  ["git:git@host.example:a/b.git", { url: "git@host.example:a/b.git", path: "a/b" }],
  [
    "git@host.example:a/b//packages/kit@fix/x",
    { url: "git@host.example:a/b", subfolder: "packages/kit", ref: "fix/x" },
  ],
  ["https://host.example/a/b@fix/x//packages/@acme/kit", { subfolder: "packages/@acme/kit", ref: "fix/x" }],
  ["file:///srv/repo.git//kit@v1", { type: "git", url: "file:///srv/repo.git", subfolder: "kit", ref: "v1" }],
  [".cfg/ext/a.ts", { type: "local", path: "/base/.cfg/ext/a.ts" }],
  ["../kit-1.0.0.tgz", { type: "tarball", path: "/kit-1.0.0.tgz" }],
  ["builtin:guard", { type: "builtin", name: "guard" }],
  ["plugin:lint@git:host.example/a/b@v1", { type: "plugin", name: "lint", marketplace: { path: "a/b", ref: "v1" } }],
])("%s parses", (text, expected) => {
  expect(parseSource(text, "/base")).toMatchObject(expected);
});

test.each([
  ...["", "npm:", "npm:../kit", "npm:kit@file:../x", "builtin:../x", "plugin:lint", "a\nb", "x".repeat(5000)],
  ...["git:../a/b", "git:host.example/a/../b", "git:host.example/a//../b", "https://host.example/a/%2e%2e/b"],
  ...["ftp://host.example/a", "https://host.example", "git:host.example/a@--upload-pack=x", "git:host.example/a@"],
  ...["ssh://-oProxyCommand=x/a", "git:ext::sh -c x", "git:me:secret@host.example/a", "https://host.example/kit.tgz"],
])("%j is refused", (text) => {
  expect(() => parseSource(text)).toThrow(expect.objectContaining({ code: "INVALID_SOURCE" }));
});

test("one repository has one identity over every transport, and each subfolder its own", () => {
  const forms = [
    "git:Host.example/a/b@v1",
    "https://me:secret@host.example/a/b.git/",
    "git@host.example:a/b",
    "ssh://git@host.example/a/b",
  ];
  expect(new Set(forms.map((text) => identityOf(parseSource(text))))).toEqual(new Set(["git:host.example/a/b"]));
  expect(identityOf(parseSource("git:host.example/a/b//kit"))).toBe("git:host.example/a/b//kit");
});

test("a lock key names no place on this machine", () => {
  for (const text of ["file:///home/me/kit.git", "/home/me/kit.tgz", "plugin:a@file:///home/me/market"]) {
    expect(lockKey(parseSource(text), text)).not.toContain("home");
  }
});

test("any text parses or is refused with advice, and what git is given never climbs or looks like an option", () => {
  const pieces = [
    "npm:",
    "git:",
    "https://",
    "ssh://",
    "file://",
    "plugin:",
    "git@",
    "h.x",
    ":",
    "/",
    "//",
    "@",
    "#",
    "..",
    "-",
    "a",
    "%",
    ".tgz",
    " ",
  ];
  const text = fc.oneof(
    fc.string(),
    fc.array(fc.constantFrom(...pieces), { maxLength: 9 }).map((parts) => parts.join("")),
  );
  fc.assert(
    fc.property(text, (input) => {
      let source;
      try {
        source = parseSource(input, "/base");
      } catch (error) {
        return void expect(error).toBeInstanceOf(PierError);
      }
      if (source.type === "local") expect(input.trim()).not.toMatch(/^[a-z]+:\/\//);
      if (source.type !== "git") return;
      expect(`${source.path}/${source.subfolder}`.split("/")).not.toContain("..");
      expect(`${source.url} ${source.ref}`).not.toMatch(/^-|\s-[^\s]*$/);
    }),
    { ...SEEDED, numRuns: 20_000 },
  );
});

test("a git source gives back the parts that it was written from", () => {
  const word = fc.stringMatching(/^[a-z][a-z0-9-]{0,6}$/);
  const path = fc.array(word, { minLength: 1, maxLength: 3 }).map((parts) => parts.join("/"));
  const origin = fc.constantFrom(
    "git:h.example/",
    "https://h.example/",
    "ssh://git@h.example/",
    "git@h.example:",
    "file:///",
  );
  fc.assert(
    fc.property(origin, path, path, path, (start, repository, subfolder, ref) => {
      expect(parseSource(`${start}${repository}//${subfolder}@${ref}`)).toMatchObject({
        path: repository,
        subfolder,
        ref,
      });
    }),
    SEEDED,
  );
});

const name = fc.stringMatching(/^[a-z][a-z-]{0,8}$/);
const integrity = fc
  .uint8Array({ minLength: 64, maxLength: 64 })
  .map((bytes) => `sha512-${Buffer.from(bytes).toString("base64")}`);
const artifact = fc.record({ name, version: fc.string(), integrity }, { noNullPrototype: true });
const dependencies = fc.dictionary(
  name.map((text) => `node_modules/${text}`),
  artifact,
  { noNullPrototype: true, maxKeys: 3 },
);
const packages = fc.dictionary(
  name.map((text) => `npm:${text}`),
  fc.tuple(artifact, dependencies).map(([root, all]) => ({ ...root, dependencies: all })),
  { noNullPrototype: true, maxKeys: 4 },
);

test("a lock reads back as it was written, and its text does not depend on the order of its entries", () => {
  fc.assert(
    fc.property(packages, (locked) => {
      const text = formatLock({ packages: locked });
      expect(parseLock(text, "lock")).toEqual({ packages: locked });
      expect(formatLock({ packages: Object.fromEntries(Object.entries(locked).reverse()) })).toBe(text);
    }),
    { ...SEEDED, numRuns: 200 },
  );
});

test("a mangled lock is read or refused with advice", () => {
  fc.assert(
    fc.property(packages, fc.nat(), fc.nat(40), fc.oneof(fc.string(), fc.json()), (locked, at, length, junk) => {
      const text = formatLock({ packages: locked });
      try {
        parseLock(text.slice(0, at % text.length) + junk + text.slice((at % text.length) + length), "lock");
      } catch (error) {
        expect(error).toBeInstanceOf(PierError);
      }
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

test.each([
  { dependencies: { "node_modules/../../x": { commit: "a".repeat(40) } } },
  { dependencies: { "elsewhere/x": { commit: "a".repeat(40) } } },
  { links: { "node_modules/x": "../.." } },
  { name: "../x" },
  { subfolder: "../x" },
  { commit: "--output=x" },
  { commit: undefined },
])("a lock entry with %j is refused", (fields) => {
  const text = JSON.stringify({ lockfileVersion: 1, packages: { "git:h/a": { commit: "a".repeat(40), ...fields } } });
  expect(() => parseLock(text, "lock")).toThrow(expect.objectContaining({ code: "INVALID_LOCK" }));
});
