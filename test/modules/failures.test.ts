import { describe, expect, test } from "vitest";
import { startRpc } from "../support/rpc.ts";
import { sandbox } from "../support/sandbox.ts";
import { reporting, reportOf } from "./support.ts";

const TYPES = "interface Padding {\n  é: '日本😀';\n}\n\n";
const command = (name: string) => `pi.registerCommand("${name}", { handler: async () => {} });`;

async function failureOf(files: Record<string, unknown>) {
  const box = sandbox();
  box.writeProject(files);
  const { code, stderr } = await box.run(["-e", "./ext/index.ts", "--no-session", "-p", "hi"]);
  expect(code).not.toBe(0);
  return stderr;
}

describe("an error names the original file and line", () => {
  test.each([
    ["a syntax error", "lib.ts", `${TYPES}export const a = ;`, "lib.ts:5:18", "> 5 | export const a = ;"],
    ["a name declared twice", "lib.ts", `${TYPES}let a = 1;\nlet a = 2;`, "lib.ts:6:5", "already been declared"],
    ["a throw", "lib.ts", `${TYPES}export const a = 1;\nthrow new Error("boom");`, "lib.ts:6:7", "boom"],
    ["a throw in JavaScript", "lib.mjs", "import 'node:os';\n\n\n\nnull.x;", "lib.mjs:5:", "reading 'x'"],
    ["a throw in CommonJS", "lib.cjs", "\n\nnull.x;", "lib.cjs:3:6", "reading 'x'"],
    ["bad CommonJS", "lib.cjs", "\n\nmodule.exports = ;", "lib.cjs:3:18", "> 3 |"],
    ["a missing package", "lib.ts", `${TYPES}import "absent";`, "lib.ts:5:8", "Cannot find module 'absent'"],
    ["a missing host subpath", "lib.ts", `import "typebox/absent";`, "lib.ts:1:8", "typebox/absent"],
    ["bad JSON", "lib.json", '{\n"a": 1\n"b": 2}', "lib.json:3:1", "JSON"],
  ])("%s", async (_, name, source, place, detail) => {
    const stderr = await failureOf({
      "ext/index.ts": `import "./${name}"; export default () => {}`,
      [`ext/${name}`]: source,
    });
    expect(stderr).toContain(place);
    expect(stderr).toContain(detail);
    expect(stderr).not.toMatch(/^\s+at /m);
  });

  test("a throw within a dependency is placed at the extension's call", async () => {
    const stderr = await failureOf({
      "ext/index.ts": `import { check } from "dep";\n${TYPES}export default () => {\n  check();\n}`,
      "ext/node_modules/dep/index.js": "exports.check = () => { throw new Error('refused') }",
    });
    expect(stderr).toMatch(/index\.ts:7:\d+.*refused/);
  });

  test("a stack trace that the extension reads itself", async () => {
    const stack = await reportOf({ "ext/index.ts": `${TYPES}const { stack } = new Error();\n${reporting("stack")}` });
    expect(stack).toContain("ext/index.ts:5:19");
  });

  test("an imported name keeps its spelling in an error", async () => {
    const library = { "ext/lib.mjs": "export default {}; export const one = 1" };
    const message = await reportOf({
      ...library,
      "ext/index.ts": `import Cleaner from "./lib.mjs"; let text; try { Cleaner.run() } catch (e) { text = e.message } ${reporting("text")}`,
    });
    expect(message).toContain("Cleaner.run is not a function");
    const stderr = await failureOf({ ...library, "ext/index.ts": `import { one } from "./lib.mjs"; one()` });
    expect(stderr).toContain("did not load: one is not a function");
  });

  test("a file with no factory", async () => {
    expect(await failureOf({ "ext/index.ts": "export const a = 1" })).toContain("default export is not a function");
  });
});

test("a stray error while another extension loads is reported, and the run goes on", async () => {
  const box = sandbox();
  box.writeAgent({
    "extensions/a.ts": `export default () => void Promise.reject(new Error("stray"))`,
    "extensions/b.ts": `export default (pi) => { ${command("b")} }`,
  });
  const rpc = startRpc(box, ["--no-session"]);
  expect(await rpc.waitFor("extension_error")).toMatchObject({
    extensionPath: expect.stringContaining("a.ts"),
    error: "stray",
  });
  expect((await box.run(["--no-session", "-p", "/b"])).stderr).toMatch(/^error: .*a\.ts.*stray\n$/);
});

test("broken extensions leave nothing behind, and the others load", async () => {
  const box = sandbox();
  box.writeAgent({
    "extensions/a-throws.ts": `export default (pi) => { ${command("throws")} throw new Error("late") }`,
    "extensions/b-exits.ts": `export default (pi) => { ${command("exits")}\nprocess.exit(0) }`,
    "extensions/c-hides.ts": `export default (pi) => { ${command("hides")} try { process.exit(3) } catch {} }`,
    "extensions/d-top.ts": `import { exit } from "node:process"; exit(); export default (pi) => { ${command("top")} }`,
    "extensions/d-timer.ts": `export default (pi) => { ${command("timer")} return new Promise(() => setTimeout(() => process.exit(4))) }`,
    "extensions/d-direct.ts": `export default (pi) => { ${command("direct")} return Promise.reject(5).catch(process.exit) }`,
    "extensions/e-import.ts": `import "absent"; export default (pi) => { ${command("import")} }`,
    "extensions/f-schema.ts": `export default (pi) => { ${command("schema")} pi.registerTool({ name: "t", execute() {} }) }`,
    "extensions/g-good.ts": `export default (pi) => pi.registerCommand("good", { handler: () => process.exit(42) })`,
  });
  const rpc = startRpc(box, ["--no-session", "--no-skills"]);
  const { commands } = await rpc.call("get_commands");
  expect(commands.map(({ name }) => name)).toEqual(["good"]);
  rpc.write({ type: "prompt", message: "/good" });
  const { code, stdout, stderr } = await rpc.done;
  expect(code).toBe(42);
  expect(stdout + stderr).toMatch(/b-exits\.ts:2:\d+.*process\.exit\(0\)/);
});
