import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutCredentials } from "../../src/registry/git/source.ts";
import { sandbox, writeTree } from "../support/sandbox.ts";
import { setUp, toolRepository } from "./support.ts";

const ORIGIN = "https://me:hunter2@corp.example/";

async function withPrivateRepository() {
  const machine = await setUp();
  const repository = toolRepository(machine.box);
  repository.git("tag", "v1");
  writeTree(machine.box.home, { ".gitconfig": `[url "file://${machine.box.root}/"]\ninsteadOf = ${ORIGIN}\n` });
  return { ...machine, repository };
}

test("a password in a source is in settings, and in no other file or output", async () => {
  const { box, repository } = await withPrivateRepository();
  const results = [await box.ok(["install", `${ORIGIN}tool`]), await box.run(["install", `${ORIGIN}absent`])];
  repository.release("two");
  for (const command of ["list --json", "outdated --json", "diff tool", "update", "history --json", "verify --json"])
    results.push(await box.ok(command.split(" ")));
  expect(JSON.stringify(results)).not.toContain("hunter2");
  const holders = readdirSync(box.agentDir, { recursive: true, withFileTypes: true }).filter(
    (file) => file.isFile() && readFileSync(join(file.parentPath, file.name)).includes("hunter2"),
  );
  expect(holders.map(({ name }) => name)).toEqual(["settings.json"]);
});

test("a rollback keeps the password that settings have, and says when it has none to restore", async () => {
  const { box, settings } = await withPrivateRepository();
  await box.ok(["install", `${ORIGIN}tool`]);
  await box.ok(["install", `${ORIGIN}tool@v1`]);
  expect((await box.ok(["rollback"])).stderr).toBe("");
  expect(settings().packages).toEqual([`${ORIGIN}tool`]);
  await box.ok(["remove", "tool"]);
  expect((await box.ok(["rollback"])).stderr).toContain("without its credentials");
  expect(settings().packages).toEqual(["https://corp.example/tool"]);
});

test.each([
  "https://me:hunter2/x@127.0.0.1:1/tool",
  "https://me:hunter2 x@127.0.0.1:1/tool",
  "https://127.0.0.1:1/tool?token=hunter2",
  "git:me:hunter2@127.0.0.1/tool",
])("%s is refused without being repeated", async (source) => {
  const { stderr } = await sandbox().run(["install", source]);
  expect(stderr).toContain("(INVALID_SOURCE)");
  expect(stderr).not.toContain("hunter2");
});

test.each([
  ["https://token@host.example/a@v1", "https://host.example/a@v1"],
  ["https://me:hunter2/x@host.example/a", "https://host.example/a"],
  ["ssh://me:hunter2@host.example/a", "ssh://me@host.example/a"],
  ["ssh://git@host.example:22/a@v1", "ssh://git@host.example:22/a@v1"],
  ["file:///srv/a@v1", "file:///srv/a@v1"],
])("%s is recorded as %s", (source, recorded) => expect(withoutCredentials(source)).toBe(recorded));
