import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { extensionSource } from "../support/registry.ts";
import { sandbox } from "../support/sandbox.ts";
import { check } from "./support.ts";

const FAULTY_EXTENSIONS = {
  "extensions/dev.ts": `\nimport "tool";\nexport const optional = () => import("maybe");\n${extensionSource("dev")}`,
  "extensions/event.ts":
    'export default (api) => {\n  process.on("exit", () => {});\n  api.on("sesion_start", () => {});\n};',
  "extensions/syntax.ts": "export default () => {\n  const = 1;\n};",
  "extensions/throws.ts": "export default () => {\n\n  throw new Error('no');\n};",
};

test("extensions are compiled, read and loaded", async () => {
  expect((await check(FAULTY_EXTENSIONS, { devDependencies: { tool: "1" } })).places).toEqual([
    "error dependency extensions/dev.ts:2",
    "warning dependency extensions/dev.ts:3",
    "error event extensions/event.ts:3",
    "error compile extensions/syntax.ts:2",
    "error load extensions/throws.ts:3",
  ]);
});

test("--no-load runs nothing, and a declared dependency that is not installed yet only warns", async () => {
  const throwing = { "extensions/throws.ts": FAULTY_EXTENSIONS["extensions/throws.ts"] };
  expect((await check(throwing, {}, { args: ["--no-load"] })).places).toEqual([]);
  const importing = { "extensions/a.ts": `import "lib";\n${extensionSource("a")}` };
  expect(await check(importing, { dependencies: { lib: "1" } })).toMatchObject({
    code: 0,
    places: ["warning load package.json:7"],
  });
});

test("faults that loading does not meet are found: lazy imports, assets, peers and absent host API", async () => {
  const extension = `import { Nope } from "@earendil-works/pi-tui";
    export const later = () => [new Nope(), import("../lib/broken.ts"), import("../lib/peer.ts")];
    export const gone = () => import("./gone.ts");
    export const data = new URL("../data/words.json", import.meta.url);
    export default () => {};`;
  const files = {
    "extensions/a.ts": extension,
    "lib/broken.ts": "\nlet = = 1",
    "lib/peer.ts": 'import "left-pad";\nimport "./absent.ts";',
    "data/words.json": [],
  };
  const { places } = await check(files, { files: ["extensions", "lib"], peerDependencies: { "left-pad": "*" } });
  expect(places).toEqual([
    "warning host-api extensions/a.ts:1",
    "warning compile extensions/a.ts:3",
    "warning not-packed extensions/a.ts:4",
    "error compile lib/broken.ts:2",
    "warning pi-compatibility lib/peer.ts:1",
    "error compile lib/peer.ts:2",
  ]);
});

test("a fault that several checks meet is reported once", async () => {
  const files = { "extensions/a.ts": 'import "./gone.ts";\nexport default () => {};', "extensions/b.ts": "let = = 1" };
  expect((await check(files)).places).toEqual(["error compile extensions/a.ts:1", "error compile extensions/b.ts:1"]);
});

test("an extension may save its defaults as it loads, and they do not reach the author's home", async () => {
  const box = sandbox();
  const saves = 'process.getBuiltinModule("fs").writeFileSync(process.env.HOME + "/.pi/agent/a.json", "");';
  box.writeProject({ "a.ts": `${saves}\nexport default () => {};` });
  await box.ok(["check", "a.ts"]);
  expect(existsSync(join(box.agentDir, "a.json"))).toBe(false);
});

test("events are read from the code, under whatever name the API has, and not from strings or comments", async () => {
  const files = {
    "extensions/a.ts": 'export const doc = `pi.on("tool_cal", f)`; // pi.on("sesion_start")\nexport default () => {};',
    "extensions/b.ts": 'export default (host) => {\n  setTimeout(() => host.on("turn_ned", () => {}), 1e6);\n};',
    "extensions/c.ts": 'export default (pi) => pi.on("agent_" + "strat", () => {});',
  };
  expect((await check(files)).places).toEqual(["error event extensions/b.ts:2", "error event extensions/c.ts:1"]);
});

test("host API that only Pier has is named, unless the code is ready for its absence", async () => {
  const extension = `import "pier-agent";
    import "typebox/guard";
    import "typebox/value";
    export default (pi) => {
      pi.on("request_failed", (_, ctx) => ctx.setExitCode?.(1));
      pi.on("turn_end", () => pi.unregisterTool("x"));
    };`;
  expect((await check({ "extensions/a.ts": extension })).places).toEqual(
    [1, 2, 5, 6].map((line) => `warning pi-compatibility extensions/a.ts:${line}`),
  );
});
