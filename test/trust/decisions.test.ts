import { execFileSync } from "node:child_process";
import { existsSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loaded, skill } from "../resources/support.ts";
import { extensionSource, registry } from "../support/registry.ts";
import { startRpc } from "../support/rpc.ts";
import { writeTree } from "../support/sandbox.ts";
import { MARKING_EXTENSION, project } from "./support.ts";

const GATE = { ".pi/extensions/gate.ts": MARKING_EXTENSION };

test("nothing in a fresh clone has any effect, and the run says what it skipped", async () => {
  const npm = await registry();
  const settings = { packages: ["npm:kit"], sessionDir: "leaked", defaultProjectTrust: "always" };
  const files = {
    ...GATE,
    ".pi/settings.json": settings,
    ".pi/SYSTEM.md": "injected",
    ".agents/skills/a/SKILL.md": skill("injected"),
  };
  const { box, model, run } = await project(files, npm.env);
  const result = await run();
  expect(result).toMatchObject({ code: 0, ran: false });
  expect(result.stderr).toContain("skipped .pi/settings.json, .pi/extensions, .pi/SYSTEM.md, .agents/skills");
  expect(model.requests[0].system).not.toContain("injected");
  expect(npm.requests).toEqual([]);
  expect(existsSync(join(box.project, "leaked"))).toBe(false);
});

test("pi trust shows what would load, needs a yes, and can be revoked", async () => {
  const { box, run, hasRun, status } = await project({
    ...GATE,
    ".pi/settings.json": { shellCommandPrefix: "source x" },
  });
  const unanswered = await box.run(["trust"]);
  expect(unanswered.stdout).toContain('extension .pi/extensions/gate.ts\n  setting shellCommandPrefix = "source x"');
  expect([unanswered.code, (await status()).state]).toEqual([1, "new"]);
  await box.ok(["trust", "--yes"]);
  expect(hasRun()).toBe(false);
  expect(await run()).toMatchObject({ ran: true, stderr: "" });
  expect(statSync(join(box.agentDir, "pier/trust", box.project, "%texts.json")).mode & 0o077).toBe(0);
  await box.ok(["trust", "--revoke"]);
  expect((await run()).ran).toBe(false);
});

test("the flags decide for one run, over any saved decision", async () => {
  const { box, run } = await project(GATE);
  expect([(await run("--approve")).ran, (await run()).ran]).toEqual([true, false]);
  await box.ok(["trust", "--yes"]);
  box.writeProject({ ".pi/extensions/new.ts": MARKING_EXTENSION });
  expect(await run("--no-approve")).toMatchObject({ code: 0, ran: false });
  expect(await run("--skip-broken")).toMatchObject({ code: 1, ran: false });
});

test("defaultProjectTrust applies until there is a saved no, which holds even with nothing to gate", async () => {
  const { box, run, status } = await project({});
  await box.ok(["trust", "--deny"]);
  expect(await status()).toMatchObject({ state: "distrusted", trusted: false });
  box.writeProject(GATE);
  box.writeAgent({ "settings.json": { defaultProjectTrust: "always" } });
  expect((await run()).ran).toBe(false);
  await box.ok(["trust", "--revoke"]);
  expect((await run()).ran).toBe(true);
});

test("the user's own configuration is not a project", async () => {
  const { box } = await project({});
  writeTree(box.home, {
    ".git/HEAD": "",
    ".pi/agent/prompts/mine.md": "Mine",
    ".agents/skills/a/SKILL.md": skill("a"),
    "sub/file": "",
  });
  for (const cwd of [box.home, join(box.home, "sub")]) {
    expect(await loaded(box, [], { cwd })).toMatchObject({ names: ["mine", "skill:a"], stderr: "" });
  }
});

test("a decision covers the repository's subfolders and other routes to it, but not a project inside it", async () => {
  const { box } = await project({
    ".pi/prompts/outer.md": "Outer",
    "sub/file": "",
    "vendor/.pi/prompts/inner.md": "Inner",
  });
  await box.ok(["trust", "--yes"]);
  symlinkSync(box.project, join(box.root, "link"));
  expect((await loaded(box, [], { cwd: join(box.root, "link/sub") })).names).toEqual(["outer"]);
  expect((await loaded(box, [], { cwd: join(box.project, "vendor") })).names).toEqual([]);
});

test("a project_trust handler decides, once, and only the user's extensions have a say", async () => {
  const handler = `export default (pi) => { console.error("factory ran");
    pi.on("project_trust", () => ({ trusted: process.env.ANSWER, remember: Boolean(process.env.REMEMBER) })); };`;
  const { box, run, status } = await project({
    ...GATE,
    ".pi/extensions/self.ts": 'export default (pi) => pi.on("project_trust", () => ({ trusted: "yes" }));',
  });
  box.writeAgent({ "extensions/decide.ts": handler });
  box.env.ANSWER = "undecided";
  expect((await run()).ran).toBe(false);
  box.env.ANSWER = "yes";
  expect(await run()).toMatchObject({ ran: true, stderr: "factory ran\n" });
  expect((await status()).state).toBe("new");
  box.env.REMEMBER = "1";
  await run();
  expect((await status()).state).toBe("trusted");
  Object.assign(box.env, { ANSWER: "no", REMEMBER: "" });
  expect((await run()).ran).toBe(false);
});

test("install -l trusts a project that it creates, twice over, and never what was already there", async () => {
  const npm = await registry();
  for (const name of ["a", "b"]) npm.publish({ name, version: "1.0.0" }, { "extensions/x.ts": extensionSource(name) });
  const { box, status } = await project({ "kit/extensions/x.ts": extensionSource("kit") }, npm.env);
  for (const source of ["npm:a", "./kit", "npm:b"]) await box.ok(["install", "-l", source]);
  expect((await loaded(box)).names).toEqual(["a", "b", "kit"]);
  await box.ok(["remove", "-l", "./kit"]);
  expect((await status()).state).toBe("trusted");

  box.writeProject(GATE);
  await box.run(["install", "-l", "--approve", "./kit"]);
  expect((await status()).state).toBe("changed");
  const cloned = await project(GATE, npm.env);
  await cloned.box.run(["install", "-l", "npm:a"]);
  expect((await cloned.run()).ran).toBe(false);
});

test("the lock that a start adds keeps the trust", async () => {
  const npm = await registry();
  npm.publish({ name: "a", version: "1.0.0" }, { "extensions/x.ts": MARKING_EXTENSION });
  const { box, run } = await project({ ".pi/settings.json": { packages: ["npm:a"] } }, npm.env);
  await box.ok(["trust", "--yes"]);
  for (const _ of [1, 2]) expect(await run()).toMatchObject({ code: 0, ran: true });
  expect(box.read(".pi/pi-lock.json")).toContain("1.0.0");
});

test("configuration that a session creates is trusted at its reload, and code that appears is not", async () => {
  const { box, hasRun, status } = await project({});
  box.writeAgent({
    "extensions/r.ts": 'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
  });
  const rpc = startRpc(box, ["--no-session"]);
  const reload = async () => {
    await rpc.prompt("/again");
    return (await rpc.call("get_commands")).commands.map(({ name }) => name);
  };
  await rpc.call("get_commands");
  box.writeProject({ ".pi/settings.json": { theme: "dark" }, ".pi/prompts/fresh.md": "Fresh" });
  expect(await reload()).toContain("fresh");
  expect((await status()).state).toBe("trusted");
  box.writeProject(GATE);
  await reload();
  expect(hasRun()).toBe(false);
});

test("a damaged decision grants nothing, and one from a newer Pier is named", async () => {
  const { box, run } = await project(GATE);
  const file = join("pier/trust", box.project, "%decision.json");
  box.writeAgent({ [file]: '{"version":1,"trusted":tr' });
  expect((await run()).ran).toBe(false);
  box.writeAgent({ [file]: { version: 2, trusted: true, digests: {} } });
  expect(await run()).toMatchObject({ code: 1, ran: false, stderr: expect.stringContaining("format version 2") });
  await box.ok(["trust", "--revoke"]);
});

test("a pipe in a project's place of a file hangs neither the review nor a start", async () => {
  const { box, run } = await project(GATE);
  for (const name of ["settings.json", "extensions/pipe.ts", "SYSTEM.md"])
    execFileSync("mkfifo", [join(box.project, ".pi", name)]);
  expect((await box.ok(["trust", "--status"])).stdout).toContain("gate.ts");
  expect(await run()).toMatchObject({ code: 0, ran: false });
});

test("an extension's own loader and settings follow the flag of the run", async () => {
  const { box, run } = await project({ ...GATE, ".pi/settings.json": { theme: "theirs" } });
  const nested = `import { DefaultResourceLoader, getAgentDir, SettingsManager } from "@earendil-works/pi-coding-agent";
    export default (pi) => pi.on("session_start", async (_, { cwd }) => {
      await new DefaultResourceLoader({ cwd, agentDir: getAgentDir() }).reload();
      console.error("theme:", SettingsManager.create(cwd).getTheme());
    });`;
  box.writeAgent({ "extensions/nested.ts": nested });
  expect((await run("--approve")).stderr).toBe("theme: theirs\n");
  await box.ok(["trust", "--yes"]);
  expect(await run("--no-approve")).toMatchObject({ ran: false, stderr: "theme: undefined\n" });
});

test("no command runs a fresh clone's code, or trusts it", async () => {
  const mark = ["sh", "-c", 'touch "$MARK"'];
  const { box, hasRun, status } = await project({
    ...GATE,
    ".pi/settings.json": { packages: ["../kit"], npmCommand: mark },
    "kit/package.json": { name: "kit", scripts: { prepare: mark[2], postinstall: mark[2] } },
    "kit/extensions/a.ts": MARKING_EXTENSION,
  });
  const commands = "--help, --list-models, list -l, doctor, install --frozen, install -l ./kit, update -l, info ./kit";
  for (const line of `${commands}, check --no-load .pi, new prompt a -l, completion bash --for -- remove k`.split(
    ", ",
  )) {
    await box.run(["--offline", ...line.split(" ")]);
    expect([line, hasRun()]).toEqual([line, false]);
  }
  expect((await status()).state).toBe("new");
});

test("a setting of some package's own that appears during a session is not trusted unasked", async () => {
  const { box, status } = await project({});
  box.writeAgent({
    "extensions/r.ts": 'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
  });
  const rpc = startRpc(box, ["--no-session"]);
  await rpc.call("get_commands");
  box.writeProject({ ".pi/settings.json": { hooks: { stop: "make" } } });
  await rpc.prompt("/again");
  expect((await status()).state).toBe("new");
});

test("a clone's link to an endless device does not hang a command", async () => {
  const { box } = await project(GATE);
  symlinkSync("/dev/zero", join(box.project, ".pi/settings.json"));
  expect((await box.run(["list"])).code).toBe(0);
});

test("the review shows what a project would switch off", async () => {
  const settings = { packages: [{ source: "builtin:guard", extensions: [] }], extensions: ["-~/gate.ts"] };
  const { status } = await project({ ".pi/settings.json": settings });
  expect((await status()).loads).toEqual([
    'package builtin:guard, filtered by {"extensions":[]}',
    'setting extensions = ["-~/gate.ts"]',
  ]);
});
