import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxWithModel } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { PI, ROOT, sandbox } from "../support/sandbox.ts";
import { openTerminal } from "../support/terminal.ts";

test.each(["extension", "skill", "prompt", "theme", "package"])("a new %s passes check and test", async (kind) => {
  const box = sandbox({ HTTP_PROXY: "http://127.0.0.1:1" });
  await box.ok(["new", kind, "@me/my-tool"]);
  expect(box.readJson("my-tool/package.json")).toMatchObject({ name: "@me/my-tool", keywords: ["pi-package"] });
  expect((await box.ok(["check", "my-tool"])).stderr).toBe("");
  expect((await box.ok(["test", "my-tool"])).stdout).toMatch(/pass 3\n.*fail 0|✔ the package loads/);
  expect(readdirSync(join(box.root, "tmp"))).toEqual([]);
});

test("editor types work with nothing installed, and catch a mistake", async () => {
  const box = sandbox();
  await box.ok(["new", "extension", "typed"]);
  const typecheck = () =>
    execFileSync(join(ROOT, "node_modules/.bin/tsc"), ["-p", "typed"], { cwd: box.project, encoding: "utf8" });
  expect(typecheck()).toBe("");
  box.writeProject({
    "typed/extensions/typed.ts": box.read("typed/extensions/typed.ts").replace("{ text })", "{ txt: text })"),
  });
  expect(typecheck).toThrow(expect.objectContaining({ stdout: expect.stringContaining("'txt'") }));
});

test("it never overwrites, and refuses a name that cannot be published", async () => {
  const box = sandbox();
  box.writeProject({ "mine/README.md": "mine" });
  expect(await box.run(["new", "skill", "mine"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("ALREADY_EXISTS"),
  });
  expect(await box.run(["new", "skill", "../Up"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("INVALID_NAME"),
  });
  expect(await box.run(["new", "skill"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("name is missing"),
  });
  expect(readdirSync(box.project, { recursive: true })).toEqual(["mine", "mine/README.md"]);
});

test("on a terminal it asks for what is missing", async () => {
  const box = sandbox();
  const terminal = openTerminal(process.execPath, [PI, "new"], { cwd: box.project, env: box.env });
  await terminal.waitFor("What do you want to create");
  terminal.type("prompt\r");
  await terminal.waitFor("What is the prompt called?");
  terminal.type("asked\r");
  expect((await terminal.exited).exitCode).toBe(0);
  expect(existsSync(join(box.project, "asked/prompts/asked.md"))).toBe(true);
});

test("--local makes resources that load at once, and can be tested", async () => {
  const { box } = await sandboxWithModel();
  await box.ok(["new", "extension", "here", "--local"]);
  await box.ok(["new", "extension", "there", "--local"]);
  const { commands } = await startRpc(box).call("get_commands");
  expect(commands.filter(({ source }) => source === "extension").map(({ name }) => name)).toEqual(["here", "there"]);
  expect((await box.ok(["test", ".pi"])).stdout.match(/pass 3/g)).toHaveLength(2);
});

test("pi dev starts the agent with the package and the agent's options", async () => {
  const { box, model } = await sandboxWithModel(["ok"]);
  await box.ok(["new", "extension", "tried"]);
  expect((await box.ok(["dev", "tried", "-nbt", "-p", "hello"])).stdout).toBe("ok\n");
  expect(model.requests[0].tools).toEqual(["tried_count"]);
});

test.each([
  [
    "a wrong result",
    "extensions/kit.ts",
    (text) => text.replace(".length", ".length + 1"),
    /4 words[\s\S]*kit\.test\.ts:\d+/,
  ],
  [
    "an extension that does not load",
    "extensions/kit.ts",
    (text) => `${text}\nthrow new Error("boom");`,
    /kit\.ts:\d+.*boom/,
  ],
  [
    "a dialog with no answer",
    "test/kit.test.ts",
    (text) => text.replace(/agent\.answer.*/, ""),
    /no answer for the input dialog/,
  ],
  [
    "a test below a top-level await",
    "test/kit.test.ts",
    () => `import { test } from "node:test";
      test("first", () => {});
      await new Promise((resolve) => setTimeout(resolve, 100));
      test("second", () => Promise.reject(new Error("boom")));`,
    /boom/,
  ],
  ["a test for vitest", "test/kit.test.ts", () => 'import { test } from "vitest";\ntest();', /npx vitest/],
  ["a test that does not compile", "test/kit.test.ts", (text) => `${text}\nconst = 1;`, /kit\.test\.ts:\d+/],
])("pi test fails on %s", async (_, file, edit, message) => {
  const box = sandbox();
  await box.ok(["new", "extension", "kit"]);
  box.writeProject({ [`kit/${file}`]: edit(box.read(`kit/${file}`)) });
  const { code, stdout, stderr } = await box.run(["test", "kit"]);
  expect(code).toBe(1);
  expect(stdout + stderr).toMatch(message);
});

test.each(readdirSync(join(ROOT, "packages")))("packages/%s passes pi check and pi test", async (name) => {
  const box = sandbox();
  const dir = join(ROOT, "packages", name);
  expect((await box.ok(["check", dir])).stderr).toBe("");
  const { code, stdout } = await box.run(["test", dir]);
  expect(code, stdout).toBe(0);
  expect(stdout).not.toContain("has no *.test.ts");
});

test("--local is refused in the home folder, where nothing would load it", async () => {
  const box = sandbox();
  const { code, stderr } = await box.run(["new", "prompt", "a", "--local"], { cwd: box.home });
  expect([code, existsSync(join(box.home, ".pi/prompts"))]).toEqual([1, false]);
  expect(stderr).toContain("NOT_A_PROJECT");
});

test.each([
  [".pi/.pier/.gitignore", "mine/types"],
  [".pi/.pier", "mine"],
])("--local writes nothing through a clone's link at %s", async (link, target) => {
  const box = sandbox();
  box.writeProject({ "mine/types": "precious" });
  mkdirSync(join(box.project, link, ".."), { recursive: true });
  symlinkSync(join(box.project, target), join(box.project, link));
  await box.ok(["new", "extension", "a", "--local"]);
  expect([readdirSync(join(box.project, "mine")), box.read("mine/types")]).toEqual([["types"], "precious"]);
});

test("pi test says in a few lines why a package with no tests does not load", async () => {
  const box = sandbox();
  await box.ok(["new", "prompt", "a", "--local"]);
  const { code, stdout, stderr } = await box.run(["test"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("name its .pi folder")]);
  expect(stdout + stderr).not.toContain("    at ");
});
