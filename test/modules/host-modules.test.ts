import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, sandbox } from "../support/sandbox.ts";
import { report, reporting } from "./support.ts";

function subpaths(name: string) {
  const dir = join(ROOT, "node_modules", name);
  return Object.keys(JSON.parse(readFileSync(join(dir, "package.json"), "utf8")).exports).flatMap((subpath) => {
    if (!subpath.endsWith("*")) return name + subpath.slice(1);
    const files = readdirSync(join(dir, "dist", subpath.slice(0, -1))).filter((file) => file.endsWith(".js"));
    return files.map((file) => name + subpath.slice(1, -1) + file.slice(0, -3));
  });
}

test("every subpath of the host libraries has the real library's exports", async () => {
  const specifiers = ["@earendil-works/pi-tui", ...subpaths("@earendil-works/pi-ai"), ...subpaths("typebox")];
  const box = sandbox();
  box.writeProject({
    "ext/index.ts": `const found = {};
      for (const specifier of ${JSON.stringify(specifiers)}) {
        const exports = await import(specifier);
        found[specifier] = Object.keys(exports).filter((name) => exports[name] !== undefined);
      }
      ${reporting("found")}`,
  });
  const found = await report(box);
  expect(specifiers.length).toBeGreaterThan(150);
  for (const specifier of specifiers) {
    const real = await import(specifier);
    const names = Object.keys(real).filter((name) => real[name] !== undefined);
    expect(found[specifier], specifier).toEqual(expect.arrayContaining(names));
  }
});

test("a host module is not read until one of its members is used", async () => {
  const box = sandbox();
  box.writeProject({
    "spy.cjs": `const fs = require("fs"), read = fs.readFileSync;
      globalThis.chunks = [];
      fs.readFileSync = (path, ...rest) => (String(path).endsWith(".cjs") && chunks.push(path), read(path, ...rest));`,
    "ext/first.ts": "import 'typebox'; export default () => { chunks.length = 0; }",
    "ext/index.ts": `import { Markdown } from "@earendil-works/pi-tui";
      import { CustomEditor } from "@earendil-works/pi-coding-agent";
      import { complete } from "@earendil-works/pi-ai";
      export const later = () => [CustomEditor, complete];
      const onImport = chunks.filter((path) => !/compiler|compiled/.test(path));
      const before = chunks.length;
      Markdown.name;
      const onUse = chunks.length - before;
      ${reporting("{ onImport, onUse }")}`,
  });
  const args = ["-e", "./ext/first.ts", "-e", "./ext/index.ts"];
  const { onImport, onUse } = await report(box, args, { nodeArgs: ["--require", "./spy.cjs"] });
  expect(onImport).toEqual([]);
  expect(onUse).toBeGreaterThan(0);
});
