import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { keepTrust } from "../../src/loader/trust/keep.ts";
import * as snapshot from "../../src/loader/trust/snapshot.entry.ts";
import { provideLazyEntries } from "../resources/support.ts";
import { extensionSource, registry } from "../support/registry.ts";
import { startRpc } from "../support/rpc.ts";
import { writeTree } from "../support/sandbox.ts";
import { MARKING_EXTENSION, project } from "./support.ts";

provideLazyEntries({ snapshot });

async function plannedEdit() {
  const made = await project({ ".pi/settings.json": {} });
  await made.box.ok(["trust", "--yes"]);
  const planned = ["pi-lock.json", "settings.json"].map((name) => ({
    path: join(made.box.project, ".pi", name),
    text: '{ "a": 1 }',
  }));
  const edit = (write) => keepTrust({ cwd: made.box.project, agentDir: made.box.agentDir }, planned, write);
  return { ...made, planned, edit };
}

test.each([0, 1, 2])("an edit that is cut off after %i writes leaves the project trusted", async (count) => {
  const { planned, edit, status } = await plannedEdit();
  const write = () => {
    for (const { path, text } of planned.slice(0, count)) writeFileSync(path, text);
    throw new Error("cut off");
  };
  expect(() => edit(write)).toThrow("cut off");
  expect((await status()).state).toBe("trusted");
});

test("a change that arrives during Pier's own edit is not trusted along with it", async () => {
  const { box, planned, edit, status } = await plannedEdit();
  edit(() => {
    for (const { path, text } of planned) writeFileSync(path, text);
    box.writeProject({ ".pi/mcp.json": {} });
  });
  expect(await status()).toMatchObject({ state: "changed", changes: [{ path: ".pi/mcp.json" }] });
});

test("concurrent installs through a linked .pi keep the trust", async () => {
  const npm = await registry();
  const names = ["a", "b", "c", "d"];
  for (const name of names) npm.publish({ name, version: "1.0.0" }, { "prompts/p.md": name });
  const { box, status } = await project({}, npm.env);
  symlinkSync(writeTree(join(box.root, "config"), {}), join(box.project, ".pi"));
  await Promise.all(names.map((name) => box.ok(["install", "-l", `npm:${name}`])));
  expect(box.readJson(".pi/settings.json").packages).toHaveLength(4);
  expect((await status()).state).toBe("trusted");
});

test("while a change waits for approval, the project's running code stays and the user's own files still reload", async () => {
  const { box, hasRun } = await project({ ".pi/extensions/a.ts": extensionSource("old") });
  await box.ok(["trust", "--yes"]);
  const rpc = startRpc(box, ["--no-session", "--no-skills"]);
  const names = async () => (await rpc.call("get_commands")).commands.map(({ name }) => name);
  expect(await names()).toEqual(["old"]);
  box.writeProject({ ".pi/extensions/a.ts": MARKING_EXTENSION, ".pi/extensions/b.ts": MARKING_EXTENSION });
  box.writeAgent({ "prompts/mine.md": "Mine" });
  await vi.waitFor(async () => expect(await names()).toEqual(["old", "mine"]), { timeout: 30_000 });
  expect(hasRun()).toBe(false);
});
