import { describe, expect, test } from "vitest";
import { reporting, reportOf } from "./support.ts";

describe("what real packages write", () => {
  test("TypeScript that needs more than its types removed", async () => {
    const result = await reportOf({
      "ext/index.ts": `\uFEFF#!/usr/bin/env node\r
        import { Color, Point, type Shape } from "./shapes.js";\r
        import { Shape as Unmarked } from "./shapes.js";
        import path = require("node:path");
        namespace Limits { export const max = 3; }
        const log: string[] = [];
        function logged(_target: object, key: string) { log.push(key); }
        class Service { @logged run() {} }
        { using _resource = { [Symbol.dispose]: () => log.push("disposed") }; }
        const shape: Shape & Unmarked = new Point(2);
        ${reporting("[Color.Green, Color[0], shape.x, Limits.max, path.basename('/a/b'), log]")}`,
      "ext/shapes.ts": `export enum Color { Red, Green }
        export interface Shape { x: number }
        export class Point { constructor(public x: number) {} }`,
    });
    expect(result).toEqual([1, "Red", 2, 3, "b", ["run", "disposed"]]);
  });

  test("specifiers: no extension, folders, #imports, JSON and URLs", async () => {
    const result = await reportOf({
      "ext/package.json": { name: "kit", version: "1.2.3", type: "module", imports: { "#lib/*": "./lib/*.js" } },
      "ext/index.ts": `import bare from "./lib/bare";
        import folder from "./folder";
        import mapped from "#lib/mapped";
        import manifest, { version } from "./package.json" with { type: "json" };
        const fresh = (query) => import(new URL("./lib/counter.mjs" + query, import.meta.url).href);
        const counts = [(await fresh("?a")).n, (await fresh("?a")).n, (await fresh("?b")).n];
        const inline = await import("data:text/javascript,export default 5");
        ${reporting("[bare, folder, mapped, manifest.name, version, counts, inline.default]")}`,
      "ext/lib/bare.ts": "export default 'bare'",
      "ext/lib/mapped.ts": "export default 'mapped' as string",
      "ext/lib/counter.mjs": "export const n = (globalThis.runs = (globalThis.runs ?? 0) + 1)",
      "ext/folder/index.ts": "export default 'folder'",
    });
    expect(result).toEqual(["bare", "folder", "mapped", "kit", "1.2.3", [1, 1, 2], 5]);
  });

  test("assets are found from import.meta and __dirname", async () => {
    const result = await reportOf({
      "ext/index.ts": `import { readFileSync } from "node:fs";
        import * as path from "path";
        const places = [new URL("./a b.txt", import.meta.url), path.join(__dirname, "a b.txt"),
          path.join(import.meta.dirname, "a b.txt"), new URL(import.meta.resolve("./a b.txt")), require.resolve("./a b.txt")];
        const bytes = readFileSync(new URL("./empty.wasm", import.meta.url));
        const { instance } = await WebAssembly.instantiate(bytes);
        ${reporting('[places.map((place) => readFileSync(place, "utf8")).join(""), instance.exports]')}`,
      "ext/a b.txt": "x",
      "ext/empty.wasm": new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]),
    });
    expect(result).toEqual(["xxxxx", {}]);
  });

  test("modules keep the language's order, live bindings and cycles", async () => {
    const result = await reportOf({
      "ext/index.ts": `import { order } from "./order.ts";
        import "./slow.ts";
        import "./quick.ts";
        import { Derived, count, increment } from "./barrel.ts";
        import { early } from "./hoisted.ts";
        increment();
        ${reporting("[order, new Derived().name, count, early]")}`,
      "ext/order.ts": "export const order = []; const Object = 0; export { Object };",
      "ext/slow.ts": "import { order } from './order.ts'; order.push('a'); await (async () => {})(); order.push('c');",
      "ext/quick.ts": "import { order } from './order.ts'; order.push('b');",
      "ext/barrel.ts": "export * from './base.ts'; export * from './derived.ts';",
      "ext/base.ts":
        "export class Base { name = 'base' } export let count = 0; export const increment = () => count++;",
      "ext/derived.ts": "import { Base } from './barrel.ts'; export class Derived extends Base {}",
      "ext/hoisted.ts": `export { early } from './caller.ts'; import { basename } from 'node:path';
        export function name() { return basename('/hoisted') }`,
      "ext/caller.ts": "import { name } from './hoisted.ts'; export const early = name();",
    });
    expect(result).toEqual([["a", "b", "c"], "base", 1, "hoisted"]);
  });

  test("CommonJS and ES modules reach each other", async () => {
    const result = await reportOf({
      "ext/index.ts": `import compiled, { named } from "./compiled.cjs";
        import asNode from "./as-node.mjs";
        import plain from "./plain.js";
        import mixed from "./mixed.ts";
        import { createRequire } from "node:module";
        const require = createRequire(import.meta.url);
        const evaluated = await new Function("name", "return import(name)")("node:os");
        ${reporting("[compiled, named, asNode, plain.esm, await plain.later(), mixed, require('./esm.mjs').value, evaluated.EOL]")}`,
      "ext/compiled.cjs": "exports.__esModule = true; exports.default = 'default'; exports.named = 010; return;",
      "ext/as-node.mjs": "import whole from './compiled.cjs'; export default whole.default;",
      "ext/plain.js":
        "module.exports = { esm: require('./esm.mjs').value, later: async () => (await import('./esm.mjs')).value }",
      "ext/mixed.ts": "import { sep } from 'node:path'; module.exports = sep;",
      "ext/esm.mjs": "export const value = 7",
    });
    expect(result).toEqual(["default", 8, "default", 7, 7, "/", 7, "\n"]);
  });

  test("characters beyond Latin-1 keep their meaning, escaped or not", async () => {
    const result = await reportOf({
      "ext/index.ts": `import escaped from "./escaped.js"; import raw from "./raw.js"; ${reporting("[escaped, raw]")}`,
      "ext/escaped.js":
        "/** → */ export default ['\\u2192\\u{1F600}', '\\\\\\u2192', String.raw`\\u2192`, /\\u{1F600}/u.test('\\u{1F600}')]",
      "ext/raw.js": "export default String.raw`\n// →`",
    });
    expect(result).toEqual([["→😀", "\\→", "\\u2192", true], "\n// →"]);
  });

  test("what Pi's loader tolerates", async () => {
    const result = await reportOf({
      "ext/index.ts": `import whole, { absent } from "./named.ts";
        import { writeFileSync } from "node:fs";
        const seen = [1, 2].map((value) => {
          writeFileSync("config.json", String(value));
          delete require.cache[require.resolve("../config.json")];
          return require("../config.json");
        });
        ${reporting("[whole.one, typeof absent, require('./assigned.cts'), seen, import.meta.env.LANG]")}`,
      "ext/named.ts": "export const one = 1; export { OnlyAType } from './assigned.cts'",
      "ext/assigned.cts": "import { sep } from 'node:path'; export = sep;",
    });
    expect(result).toEqual([1, "undefined", "/", [1, 2], "C.UTF-8"]);
  });

  test("dependencies resolve as in Node, and may be TypeScript", async () => {
    const result = await reportOf({
      "ext/index.ts": `import main from "with-main";
        import dual from "with-exports";
        import deep from "with-exports/deep";
        import typed from "typed";
        ${reporting("[main, dual, require('with-exports'), deep, typed]")}`,
      "ext/node_modules/with-main/package.json": { main: "lib/start" },
      "ext/node_modules/with-main/lib/start.js": "module.exports = 'main'",
      "ext/node_modules/with-exports/package.json": {
        exports: { ".": { browser: "./no.js", import: "./i.mjs", require: "./r.cjs" }, "./deep": "./d.mjs" },
      },
      "ext/node_modules/with-exports/i.mjs": "export default 'import'",
      "ext/node_modules/with-exports/r.cjs": "module.exports = 'require'",
      "ext/node_modules/with-exports/d.mjs": "export default typeof require",
      "ext/node_modules/typed/package.json": { exports: "./index.ts" },
      "ext/node_modules/typed/index.ts": "export default 'typed' as string",
    });
    expect(result).toEqual(["main", "import", "require", "undefined", "typed"]);
  });

  test("an optional import fails only when it runs, and a failing module runs once", async () => {
    const result = await reportOf({
      "ext/index.ts": `const code = (error) => error.code ?? error.message;
        export const never = () => import("absent");
        const attempts = [await import("absent").catch(code), await import("./throws.mjs").catch(code)];
        try { require("absent"); } catch (error) { attempts.push(code(error)); }
        ${reporting("[attempts, globalThis.runs]")}`,
      "ext/throws.mjs": "globalThis.runs = (globalThis.runs ?? 0) + 1; throw new Error('no');",
    });
    expect(result).toEqual([["ERR_MODULE_NOT_FOUND", "no", "MODULE_NOT_FOUND"], 1]);
  });

  test("workers run, also when they are TypeScript and import a host module", async () => {
    const result = await reportOf({
      "ext/index.ts": `import { once } from "node:events";
        import { Worker } from "node:worker_threads";
        const ask = async (file) => (await once(new Worker(new URL(file, import.meta.url), { workerData: "日本" }), "message"))[0];
        ${reporting("[await ask('./plain.cjs'), await ask('./typed.ts')]")}`,
      "ext/plain.cjs": "require('worker_threads').parentPort.postMessage(require.main === module)",
      "ext/typed.ts": `import { parentPort, workerData } from "node:worker_threads";
        import { visibleWidth } from "@earendil-works/pi-tui";
        parentPort!.postMessage(visibleWidth(workerData as string));`,
    });
    expect(result).toEqual([true, 4]);
  });
});

describe("host modules", () => {
  test("a resolved host module is the same module, and a child process can import it", async () => {
    const result = await reportOf({
      "ext/index.ts": `import { execFileSync } from "node:child_process";
        import { SessionManager } from "@earendil-works/pi-coding-agent";
        const url = import.meta.resolve("@earendil-works/pi-coding-agent");
        const child = "import(process.argv[1]).then((host) => console.log(host.SessionManager.inMemory('/x').getCwd()))";
        ${reporting("[(await import(url)).SessionManager === SessionManager, String(execFileSync(process.execPath, ['-e', child, url]))]")}`,
    });
    expect(result).toEqual([true, "/x\n"]);
  });

  test("old and new names give the same objects, to dependencies too", async () => {
    const result = await reportOf({
      "ext/index.ts": `import { Text, Container } from "@earendil-works/pi-tui";
        import * as old from "@mariozechner/pi-tui";
        import { Type } from "typebox";
        import { Type as OldType } from "@sinclair/typebox";
        import { getAgentDir } from "@mariozechner/pi-coding-agent";
        import * as pier from "pier-agent";
        import { complete, Type as AiType } from "@earendil-works/pi-ai";
        import required from "requires-host";
        import { Panel, ownTypeBox } from "imports-host";
        ${reporting(`[old.Text === Text, Type === OldType && Type === AiType, pier.getAgentDir === getAgentDir, typeof complete,
          required.Text === Text, new Panel() instanceof Container, ownTypeBox]`)}`,
      "ext/node_modules/requires-host/index.js": "exports.Text = require('@earendil-works/pi-tui').Text",
      "ext/node_modules/imports-host/index.js": `import { Container } from "@earendil-works/pi-tui";
        export { ownTypeBox } from "@sinclair/typebox"; export class Panel extends Container {}`,
      "ext/node_modules/@sinclair/typebox/index.js": "exports.ownTypeBox = 'own'",
      "ext/node_modules/@earendil-works/pi-tui/index.js": "throw new Error('a second copy was loaded')",
    });
    expect(result).toEqual([true, true, true, "function", true, true, "own"]);
  });
});
