/* Installs Pier outside the checkout, from its tarball and from a git URL, and uses each copy as a new user would. */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { writeFiles } from "../src/sdk/testing/scratch.ts";
import { startScriptedModel } from "../src/sdk/testing/scripted-server.ts";
import { librariesDir, rootDir } from "./build/places.ts";

async function run(cwd: string, command: string, args: string[], env = process.env): Promise<string> {
  const running = promisify(execFile)(command, args, { cwd, env });
  running.child.stdin?.end();
  return (await running).stdout;
}

async function useInstalledCopy(dir: string, command: string): Promise<void> {
  const env = { PATH: process.env.PATH, HOME: join(dir, "home") };
  const pi = (...args: string[]): Promise<string> => run(dir, command, args, env);
  const call = { name: "fresh_count", arguments: { text: "a b c" } };
  const model = await startScriptedModel([{ toolCalls: [call] }, ({ lastText }) => lastText]);
  try {
    writeFiles(env.HOME, { ".pi/agent/models.json": model.modelsJson });
    await pi("new", "package", "fresh");
    await pi("check", "fresh");
    await pi("test", "fresh");
    await run(dir, join(librariesDir, ".bin", "tsc"), ["-p", "fresh"]);
    await pi("install", "./fresh", "builtin:notes", "builtin:observe");
    assert.equal(await pi("-p", "Count"), "3 words\n");
  } finally {
    await model.close();
  }
}

/** A repository of the files as they are now, whatever the state of the checkout's own. */
async function commitWorkingTree(repository: string): Promise<string> {
  const identity = ["-c", "user.name=Pier", "-c", "user.email=pier@example.com", "-c", "commit.gpgsign=false"];
  const git = (...args: string[]): Promise<string> =>
    run(rootDir, "git", [...identity, "--git-dir", repository, "--work-tree", rootDir, ...args]);
  await run(rootDir, "git", ["init", "--bare", repository]);
  await git("add", "--all");
  await git("commit", "--message", "The working tree");
  return `git+${pathToFileURL(repository)}`;
}

const work = mkdtempSync(join(tmpdir(), "pier-installs-"));
try {
  const tarball = (await run(rootDir, "npm", ["pack", "--pack-destination", work])).trim().split("\n").at(-1) ?? "";
  const [local, global] = [join(work, "local"), join(work, "global")];
  writeFiles(local, { "package.json": { private: true } });
  await run(local, "npm", ["install", join(work, tarball)]);
  await useInstalledCopy(local, join(local, "node_modules", ".bin", "pi"));
  const exported = 'import { createAgentSession } from "pier-agent"; console.log(typeof createAgentSession)';
  assert.equal(await run(local, process.execPath, ["--input-type=module", "--eval", exported]), "function\n");
  console.log("Pier works when installed into a project from its tarball.");

  await run(work, "npm", ["install", "--global", "--prefix", global, await commitWorkingTree(join(work, "pier.git"))]);
  await useInstalledCopy(global, join(global, "bin", "pi"));
  console.log("Pier works when installed globally from a git URL.");
} finally {
  rmSync(work, { recursive: true, force: true });
}
