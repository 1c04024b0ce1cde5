import { execFileSync } from "node:child_process";
import { devNull } from "node:os";
import { pathToFileURL } from "node:url";
import { writeTree } from "./sandbox.ts";

const IDENTITY = ["-c", "user.name=Tester", "-c", "user.email=tester@example.com"];

/** A real repository at `dir`, on the branch `main`, with `files` as its first commit. */
export function createRepository(dir: string, files: Record<string, unknown>) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]) =>
    execFileSync("git", [...IDENTITY, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trim();

  /** Writes the files, commits everything in the folder, and returns the commit. */
  function commit(changes: Record<string, unknown> = {}) {
    writeTree(dir, changes);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Change");
    return git("rev-parse", "HEAD");
  }

  writeTree(dir, {});
  git("init", "--quiet", "--initial-branch", "main");
  return { dir, url: pathToFileURL(dir).href, git, commit, firstCommit: commit(files) };
}
