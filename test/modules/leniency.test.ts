/* What Node would refuse or lacks, and packages written for Pi can count on. */
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { reporting, reportOf } from "./support.ts";

test("cycles in TypeScript neither throw nor wait for ever", async () => {
  const result = await reportOf({
    "ext/index.ts": `import { early, late } from "./first.ts"; ${reporting("[early, late]")}`,
    "ext/first.ts": `export { early } from "./second.ts";
      export const value = 1;
      export const { late } = await import("./third.ts");`,
    "ext/second.ts": `import { value } from "./first.ts"; export const early = typeof value;`,
    "ext/third.ts": `import { value } from "./first.ts"; export const late = value + 1;`,
  });
  expect(result).toEqual(["undefined", 2]);
});

test("exports can be assigned, from within and from without", async () => {
  const result = await reportOf({
    "ext/index.ts": `import * as patched from "./mixed.ts";
      import { added, declared } from "./mixed.ts";
      patched.declared = "patched";
      ${reporting("[added, declared]")}`,
    "ext/mixed.ts": `export const declared = "original"; exports.added = "added";`,
  });
  expect(result).toEqual(["added", "patched"]);
});

test("a folder comes before JSON, #imports reach Node's modules, and Pier's own libraries are out of reach", async () => {
  const result = await reportOf({
    "ext/package.json": { imports: { "#path": { node: "path" } } },
    "ext/index.ts": `import config from "./config";
      import data from "./data";
      import { sep } from "#path";
      import paths from "./paths.cjs";
      const foreign = await import("prom-client").catch((error) => error.code);
      ${reporting("[config, data, sep, require('#path').sep, paths, foreign]")}`,
    "ext/config.json": '"json"',
    "ext/config/index.ts": "export default 'folder'",
    "ext/data.json": '"json"',
    "ext/paths.cjs": "module.exports = module.paths[0] === __dirname + '/node_modules'",
  });
  expect(result).toEqual(["folder", "json", "/", "/", true, "ERR_MODULE_NOT_FOUND"]);
});

test("a module that this Node lacks is named, at its import", async () => {
  const box = sandbox();
  box.writeProject({ "ext/index.ts": `\nimport "node:not-yet"; export default () => {}` });
  const { stderr } = await box.run(["-e", "./ext/index.ts", "-p", "hello"]);
  expect(stderr).toContain("index.ts:2");
  expect(stderr).toMatch(/Cannot find module 'node:not-yet': Node [\d.]+ does not have it/);
});

test("set operations and iterator helpers work on every Node", async () => {
  const expected = {
    "[...a.union(b)]": [1, 2, 3],
    "[...a.intersection(b)]": [2],
    "[...a.difference(b)]": [1],
    "[...a.symmetricDifference(b)]": [1, 3],
    "[a.isSubsetOf(a), a.isSubsetOf(b), a.isSupersetOf(new Set([1])), a.isSupersetOf(b)]": [true, false, true, false],
    "[a.isDisjointFrom(new Set([3])), a.isDisjointFrom(b)]": [true, false],
    "count().filter((n) => n % 2).map((n, index) => n * index).drop(1).take(2).toArray()": [3, 10],
    "a.values().flatMap((n) => [n, n]).reduce((sum, n) => sum + n)": 6,
    "[count().find((n) => n > 4), count().some((n) => n > 4), count().every((n) => n < 4)]": [5, true, false],
    "(a.values().forEach((n) => b.add(n)), [...b])": [2, 3, 1],
  };
  const result = await reportOf({
    "ext/index.ts": `const [a, b] = [new Set([1, 2]), new Set([2, 3])];
      function* count() { for (let n = 0; ; n++) yield n; }
      ${reporting(`[${Object.keys(expected)}]`)}`,
  });
  expect(result).toEqual(Object.values(expected));
});
