import { appendFileSync, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { type Sandbox, sandbox, writeTree } from "../support/sandbox.ts";

/** An extension whose command shows the value of `expression`. */
const showing = (name: string, expression: string, setup = "") => `export default (pi) => {
  ${setup}
  pi.registerCommand("${name}", { handler: async (_, ctx) => ctx.ui.notify(JSON.stringify([${expression}])) });
}`;

const LOG_LIFE = (name: string) => `for (const event of ["session_start", "session_shutdown"])
  pi.on(event, ({ reason }) => void (globalThis.life ??= []).push("${name} " + event + " " + reason));`;

/** Each file appears whole. One written in place is empty for a moment, which on a busy machine counts as a save. */
function replaceFiles(box: Sandbox, dir: string, files: Record<string, unknown>) {
  for (const [name, content] of Object.entries(files)) {
    writeTree(box.root, { draft: content });
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    renameSync(join(box.root, "draft"), join(dir, name));
  }
}

async function start(box: Sandbox, args: string[] = [], options = {}) {
  const rpc = startRpc(box, ["--no-session", ...args], options);
  await rpc.call("get_state");
  /** Makes a change and returns the report of the reload that follows. */
  function after(change: () => unknown, matches = (_report) => true) {
    const from = rpc.records.length;
    change();
    return rpc.waitFor((record) => record.type === "resources_reloaded" && matches(record), from);
  }
  return {
    ...rpc,
    after,
    save: (files: Record<string, unknown>) => after(() => replaceFiles(box, box.agentDir, files)),
    reloads: () => rpc.records.filter(({ type }) => type === "resources_reloaded"),
    commands: async () =>
      (await rpc.call("get_commands")).commands
        .flatMap(({ name, sourceInfo }) => (sourceInfo.source === "builtin" ? [] : name))
        .sort(),
    async ask(name: string) {
      const shown = (await rpc.prompt(`/${name}`)).findLast(({ method }) => method === "notify");
      return JSON.parse(shown.message)[0];
    },
  };
}

test("a template that is saved while the extensions load takes effect", async () => {
  const box = sandbox();
  const template = JSON.stringify(join(box.agentDir, "prompts/late.md"));
  box.writeAgent({
    "prompts/early.md": "Early",
    "extensions/slow.ts": `import { writeFileSync } from "node:fs";
      import { setTimeout } from "node:timers/promises";
      export default () => setTimeout(50).then(() => writeFileSync(${template}, "Late"));`,
  });
  const pi = await start(box);
  await pi.waitFor(({ type }) => type === "resources_reloaded", 0);
  expect(await pi.commands()).toEqual(["early", "late"]);
});

test("a save of any imported file reloads that extension alone, once", async () => {
  const box = sandbox();
  const files = (n: number) => ({
    "extensions/a/t.ts": `export default ${n} as number`,
    "extensions/a/e.js": `export default ${n}`,
    "extensions/a/m.mjs": `export default ${n}`,
    "extensions/a/c.cjs": `module.exports = require("./d.json") * 0 + ${n}`,
    "extensions/a/d.json": `${n}`,
    "elsewhere/far.ts": `export default ${n}`,
  });
  box.writeAgent({
    ...files(1),
    "extensions/a/package.json": { type: "module" },
    "extensions/a/index.ts": `import t from "./t.js"; import e from "./e.js"; import m from "./m.mjs";
      import c from "./c.cjs"; import d from "./d.json"; import far from "../../elsewhere/far.ts";
      ${showing("a", "t + e + m + c + d + far", LOG_LIFE("a"))}`,
    "extensions/b.ts": showing("life", "globalThis.life.splice(0)", LOG_LIFE("b")),
  });
  const pi = await start(box);
  await pi.ask("life");
  let sum = 6;
  for (const [name, content] of Object.entries(files(2))) {
    expect((await pi.save({ [name]: content })).loaded).toEqual([join(box.agentDir, "extensions/a/index.ts")]);
    expect(await pi.ask("a"), name).toBe(++sum);
    expect(await pi.ask("life")).toEqual(["a session_shutdown reload", "a session_start reload"]);
  }
  expect(pi.reloads()).toHaveLength(6);
});

test("saves by rename and through a link count, and one that changes nothing does not", async () => {
  const box = sandbox();
  box.writeProject({ "real.ts": showing("a", "1") });
  box.writeAgent({ "extensions/b.ts": showing("b", "1") });
  symlinkSync(join(box.project, "real.ts"), join(box.agentDir, "extensions/a.ts"));
  const pi = await start(box);
  for (const value of [2, 3]) {
    const { loaded } = await pi.after(() => {
      replaceFiles(box, box.agentDir, { "extensions/b.ts": showing("b", "1") });
      replaceFiles(box, box.project, { "real.ts": showing("a", `${value}`) });
    });
    expect([loaded.length, await pi.ask("a")]).toEqual([1, value]);
  }
});

test("dependencies stay loaded until they change, and a bus listener fires once", async () => {
  const box = sandbox();
  const listener = (version: number) =>
    `import "dep"; ${showing("a", `${version}`, "pi.events.on('ping', () => globalThis.pings++);")}`;
  box.writeAgent({
    "extensions/a/index.ts": listener(1),
    "extensions/a/node_modules/dep/index.js": "globalThis.imports = (globalThis.imports ?? 0) + 1",
    "extensions/b.ts": showing("b", "(globalThis.pings = 0, pi.events.emit('ping'), [pings, imports])"),
  });
  const pi = await start(box);
  await pi.save({ "extensions/a/index.ts": listener(2) });
  expect(await pi.ask("b")).toEqual([1, 1]);
  await pi.save({
    "extensions/a/node_modules/dep/index.js": "globalThis.imports += 10",
    "extensions/a/index.ts": listener(3),
  });
  expect(await pi.ask("b")).toEqual([1, 11]);
});

test("extensions that share a JavaScript file still share it after it is saved", async () => {
  const box = sandbox();
  const user = (name: string) => `import { state } from "../state.mjs"; ${showing(name, "++state.count")}`;
  box.writeAgent({
    "extensions/a.ts": user("a"),
    "extensions/b.ts": user("b"),
    "state.mjs": "export const state = { count: 0 }",
  });
  const pi = await start(box);
  expect([await pi.ask("a"), await pi.ask("b")]).toEqual([1, 2]);
  await pi.save({ "state.mjs": "export const state = { count: 10 }" });
  expect([await pi.ask("a"), await pi.ask("b")]).toEqual([11, 12]);
});

test("a broken save keeps the running version and shows the place", async () => {
  const box = sandbox();
  box.writeAgent({ "extensions/a.ts": showing("a", "1") });
  const pi = await start(box);
  for (const broken of [
    "\nconst = 1",
    "export default () => process.exit(1)",
    `import "../lib/later.ts"; ${showing("a", "2")}`,
  ]) {
    expect(await pi.save({ "extensions/a.ts": broken })).toMatchObject({ loaded: [], failed: [expect.any(String)] });
    expect(await pi.ask("a")).toBe(1);
  }
  expect(pi.records.find(({ notifyType }) => notifyType === "error").message).toMatch(/a\.ts:2:7.*> 2 \| const = 1/s);
  await pi.save({ "lib/later.ts": "" });
  expect(await pi.ask("a")).toBe(2);
  expect(pi.reloads()).toHaveLength(4);
});

test("an extension that was broken at the start loads when it is fixed", async () => {
  const box = sandbox();
  box.writeAgent({ "extensions/a.ts": "const = 1" });
  const pi = await start(box);
  await pi.save({ "extensions/a.ts": showing("a", "1") });
  expect(await pi.ask("a")).toBe(1);
});

test("a reload by hand stops every extension before it runs any again, and keeps one whose file is broken", async () => {
  const box = sandbox();
  box.writeAgent({
    "extensions/a.ts": showing(
      "life",
      "globalThis.life.splice(0)",
      `globalThis.life?.push("a factory"); ${LOG_LIFE("a")}`,
    ),
    "extensions/b.ts": showing("b", "1", `pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`),
  });
  const pi = await start(box);
  await pi.ask("life");
  await pi.prompt("/again");
  expect(await pi.ask("life")).toEqual(["a session_shutdown reload", "a factory", "a session_start reload"]);
  await pi.save({ "extensions/b.ts": "const = 1" });
  await pi.prompt("/again");
  expect(pi.reloads().at(-1)).toMatchObject({
    loaded: [expect.stringContaining("a.ts")],
    failed: [expect.stringContaining("b.ts")],
  });
  expect(await pi.ask("b")).toBe(1);
});

test("a save during a reply waits for its end", async () => {
  let finish;
  const hold = new Promise((resolve) => (finish = resolve));
  const { box, model } = await sandboxWithModel([{ text: "slow", hold }]);
  box.writeAgent({ "extensions/a.ts": showing("a", "1") });
  const pi = await start(box, ["--model", model.model]);
  await pi.call("prompt", { message: "hi" });
  await model.waitForRequest(0);
  const reload = pi.save({ "extensions/a.ts": showing("a", "2") });
  // Enough round trips to outlast the watcher's pause.
  for (let turn = 0; turn < 20; turn++) expect(await pi.ask("a")).toBe(1);
  finish();
  expect(pi.records.indexOf(await reload)).toBeGreaterThan(pi.records.indexOf(await pi.waitFor("agent_end")));
  expect(await pi.ask("a")).toBe(2);
});

test("teardown that never ends is left behind", async () => {
  const box = sandbox();
  box.writeAgent({ "extensions/a.ts": showing("a", "1", "pi.on('session_shutdown', () => new Promise(() => {}));") });
  const pi = await start(box);
  await pi.save({ "extensions/a.ts": showing("a", "2") });
  expect(await pi.ask("a")).toBe(2);
  expect(await pi.waitFor("extension_error")).toMatchObject({ event: "session_shutdown" });
});

test("from nothing: an extension in settings, a skill and a template come and go", async () => {
  const box = sandbox();
  box.writeProject({ "a.ts": showing("a", "ctx.hasUI") });
  const pi = await start(box);
  await pi.save({ "settings.json": { extensions: [join(box.project, "a.ts")] } });
  expect(await pi.ask("a")).toBe(true);
  expect((await pi.save({ "skills/s/SKILL.md": "---\nname: s\ndescription: d\n---\nbody" })).text).toEqual(["skills"]);
  expect((await pi.save({ "prompts/p.md": "text" })).text).toEqual(["prompts"]);
  expect(await pi.commands()).toEqual(["a", "p", "skill:s"]);
  await pi.save({ "settings.json": "{ broken" });
  expect(await pi.commands()).toEqual(["a", "p", "skill:s"]);
  await pi.after(() => rmSync(join(box.agentDir, "skills"), { recursive: true }));
  expect((await pi.save({ "settings.json": {} })).removed).toHaveLength(1);
  expect(await pi.commands()).toEqual(["p"]);
});

test("a build that deletes and recreates dist/ is followed, in a later session too", async () => {
  const box = sandbox();
  const dist = join(box.project, "kit/dist");
  box.writeProject({
    "kit/package.json": { pi: { extensions: ["dist/index.js"] } },
    "kit/dist/index.js": showing("a", "1"),
  });
  box.writeAgent({ "settings.json": { packages: [join(box.project, "kit")] } });
  const pi = await start(box);
  const rebuild = (value: number) => () => {
    rmSync(dist, { recursive: true, force: true });
    mkdirSync(dist);
    appendFileSync(join(dist, "index.js"), showing("a", `${value}`));
  };
  const isLoad = ({ loaded }) => loaded.length > 0;
  await pi.after(rebuild(2), isLoad);
  await pi.after(() => rmSync(dist, { recursive: true }));
  await pi.after(rebuild(3), isLoad);
  expect(await pi.ask("a")).toBe(3);
  await pi.call("new_session");
  await pi.after(rebuild(4), isLoad);
  expect(await pi.ask("a")).toBe(4);
});

test("changed project code does not run until it is trusted again", async () => {
  const box = sandbox();
  box.writeProject({ ".pi/extensions/a.ts": showing("a", "1") });
  await box.ok(["trust", "--yes"]);
  const pi = await start(box);
  const { loaded } = await pi.after(() => replaceFiles(box, box.project, { ".pi/extensions/a.ts": showing("a", "2") }));
  expect([loaded, await pi.ask("a")]).toEqual([[], 1]);
  expect(pi.output.stdout).toContain("has changed since you trusted it");
});

test("the heap is flat over 200 reloads", async () => {
  const box = sandbox();
  const version = (n: number) => `import "dep"; import { Type } from "typebox";
    const ballast = new Array(50_000).fill(${n});
    ${showing(
      "heap",
      "(gc(), gc(), process.memoryUsage().heapUsed)",
      `pi.events.on("x", () => ballast); pi.on("session_start", (_, ctx) => void ctx.ui.setStatus("n", String(ballast[0])));
      pi.registerTool({ name: "t", label: "t", description: "t", parameters: Type.Object({}), execute: () => ballast });`,
    )}`;
  box.writeAgent({ "extensions/a/index.ts": version(0), "extensions/a/node_modules/dep/index.js": "" });
  const pi = await start(box, [], { nodeArgs: ["--expose-gc"] });
  const heaps = [];
  for (let n = 1; n <= 220; n++) {
    await pi.save({ "extensions/a/index.ts": version(n) });
    if (n === 20 || n === 220) heaps.push(await pi.ask("heap"));
  }
  // Keeping each version would add 80 MB. The reading itself varies by up to 2 MB.
  expect(heaps[1] - heaps[0]).toBeLessThan(8_000_000);
});
