import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { FAULTS, setUp, toolRepository } from "./support.ts";

test("of 8 installs at once, all 8 are recorded, and the project stays trusted", async () => {
  const { npm, box, versions, lock, projectDir } = await setUp();
  const names = [..."abcdefgh"];
  for (const name of names) npm.publish({ name, version: "1.0.0", dependencies: { kit: "1" } });
  await Promise.all(names.map((name) => box.ok(["install", "-l", `npm:${name}`])));
  expect(await versions()).toEqual(Object.fromEntries(names.map((name) => [name, "1.0.0"])));
  expect(Object.keys(lock(projectDir).packages)).toHaveLength(8);
  await box.ok(["verify"]);
});

test("an update that is overtaken by a removal does not bring the package back, and prune waits for it", async () => {
  const { npm, box, settings, lock } = await setUp();
  await box.ok(["install", "npm:kit"]);
  const { path } = npm.publish({ name: "kit", version: "2.0.0" });
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  npm.intercept(({ url }) => url === path && held);
  const updating = box.ok(["update"]);
  await vi.waitFor(() => expect(npm.requests.at(-1)?.path).toBe(path), 30_000);
  const pruning = box.ok(["prune", "--all"]);
  await box.ok(["remove", "kit"]);
  release();
  await Promise.all([updating, pruning]);
  expect([settings().packages, lock().packages]).toEqual([[], {}]);
});

const KILLED: [string, string[], object][] = [
  ["install", ["install", "-l", "npm:kit@2"], { kit: "2.0.0", tool: "1.0.0" }],
  ["update", ["update", "tool"], { kit: "1.0.0", tool: "2.0.0" }],
  ["removal", ["remove", "-l", "kit"], { tool: "1.0.0" }],
];

// Every step that changes anything ends in a rename, so a kill after each of them reaches every state on disk.
test.each(KILLED)("a kill at any step of a project's %s leaves the old or the new state", async (_, args, after) => {
  const { npm, box, versions, lock, projectDir } = await setUp();
  const repository = toolRepository(box);
  await box.ok(["install", "-l", "npm:kit@1", repository.url]);
  npm.publish({ name: "kit", version: "2.0.0" });
  repository.commit({ "package.json": { name: "tool", version: "2.0.0" } });
  const before = { kit: "1.0.0", tool: "1.0.0" };
  const snapshot = join(box.root, "tmp");
  execFileSync("cp", ["-a", box.home, box.project, snapshot]);

  const seen = new Set<string>();
  for (let step = 1; ; step++) {
    for (const dir of [box.home, box.project]) rmSync(dir, { recursive: true });
    execFileSync("cp", ["-a", join(snapshot, "home"), join(snapshot, "project"), box.root]);
    const { signal } = await box.run(args, { nodeArgs: FAULTS, env: { KILL_AFTER_RENAME: String(step) } });
    if (!signal) break;
    const [state] = await Promise.all([versions(), box.ok(["install", "--frozen", "--offline"])]);
    expect([before, after], `after rename ${step}`).toContainEqual(state);
    seen.add(JSON.stringify(state));
    // Either way the next command works: the retry if nothing happened, and a rollback if everything did.
    const isOld = JSON.stringify(state) === JSON.stringify(before);
    await box.ok(isOld ? args : ["rollback"]);
    const { packages, pending } = lock(projectDir);
    const locked = Object.fromEntries(Object.values<any>(packages).map(({ name, version }) => [name, version]));
    expect([locked, pending], `after rename ${step}`).toEqual([isOld ? after : before, undefined]);
  }
  expect(seen.size).toBe(2);
});

test.each(["install", "remove"])(
  "%s, killed just after it took effect, can be repeated and tidies the lock",
  async (command) => {
    const { box, lock, settings } = await setUp();
    if (command === "remove") await box.ok(["install", "npm:kit"]);
    const env = { KILL_AFTER_RENAME: "1", KILL_COUNTS: "settings.json" };
    expect(await box.run([command, "npm:kit"], { nodeArgs: FAULTS, env })).toMatchObject({ signal: "SIGKILL" });
    expect(lock()).toHaveProperty("pending");
    await box.ok([command, "npm:kit"]);
    expect(lock()).not.toHaveProperty("pending");
    expect(Object.keys(lock().packages)).toEqual(settings().packages);
    expect(settings().packages).toEqual(command === "install" ? ["npm:kit"] : []);
  },
);

test.each([
  ["staging.*main\\.ts", "ENOSPC", "the disk is full"],
  ["history", "ENOSPC", "the disk is full"],
  ["pi-lock\\.json.*tmp", "EROFS", "read-only"],
  ["settings\\.json.*tmp", "EACCES", "you lack permission"],
])("a write to %s that fails with %s leaves the old state, and no record", async (path, code, complaint) => {
  const { npm, box, files } = await setUp();
  await box.ok(["install", "npm:kit@1"]);
  const before = files();
  npm.publish({ name: "kit", version: "2.0.0" });
  const failed = await box.run(["install", "npm:kit@2"], {
    nodeArgs: FAULTS,
    env: { FAIL_WRITES_TO: path, FAIL_WITH: code },
  });
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining(complaint) });
  expect(files()).toEqual(before);
  expect(JSON.parse((await box.ok(["history", "--json"])).stdout)).toHaveLength(1);
});

test("what a dead process left is taken over, even by one that has been given its id", async () => {
  const { box, versions } = await setUp();
  const leftovers = `
    const { mkdirSync, writeFileSync } = require("node:fs");
    const owner = process.pid + "-earlier";
    mkdirSync("pier/store/v1/staging/" + owner, { recursive: true });
    for (const lock of ["pi-lock.json.pier-lock", "pier/store/v1.pier-lock"]) {
      mkdirSync(lock, { recursive: true });
      writeFileSync(lock + "/" + owner + "@" + require("node:os").hostname(), "");
    }`;
  const options = { cwd: box.writeAgent({ "leave.cjs": leftovers }), nodeArgs: ["--require", "./leave.cjs"] };
  await box.ok(["install", "npm:kit"], options);
  await box.ok(["prune"], options);
  expect(await versions()).toEqual({ kit: "1.0.0" });
});

test("prune makes room for its own lock on a full disk", async () => {
  const { box } = await setUp();
  await box.ok(["install", "npm:kit"]);
  await box.ok(["remove", "kit"]);
  const env = { FULL_UNTIL_GONE: join(box.agentDir, "pier/store/v1/resolutions") };
  expect((await box.run(["install", "npm:kit"], { nodeArgs: FAULTS, env })).stderr).toContain("pi prune");
  expect((await box.ok(["prune", "--all"], { nodeArgs: FAULTS, env })).stdout).toContain("1 package and 1 download");
});

test("a read-only agent folder serves what it has, and refuses an install by naming the cause", async () => {
  const { npm, box, commands } = await setUp();
  await box.ok(["install", "npm:kit"]);
  npm.publish({ name: "other", version: "1.0.0" });
  const readOnly = { nodeArgs: FAULTS, env: { READ_ONLY: box.agentDir } };
  expect(await commands([], readOnly)).toMatchObject({ kit: "kit@1.0.0" });
  await box.ok(["install", "--frozen"], readOnly);
  await box.ok(["verify"], readOnly);
  box.writeProject({ ".pi/extensions/own.ts": "export default () => {};" });
  for (const command of ["install npm:other", "remove kit", "prune", "trust --yes"]) {
    const result = await box.run(command.split(" "), readOnly);
    expect(result, command).toMatchObject({ code: 1, stderr: expect.stringContaining("read-only") });
  }
});
