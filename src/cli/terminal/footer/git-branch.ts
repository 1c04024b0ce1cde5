import { watch } from "node:fs";
import { join, resolve } from "node:path";
import { readText, statIfPresent } from "../../../base/files.ts";
import { findRepositoryRoot } from "../../../base/paths.ts";
import { plainLine } from "../../../base/plain-text.ts";

/** In a worktree or a submodule, `.git` is a file that names the real folder. */
function findGitDir(cwd: string): string | undefined {
  const root = findRepositoryRoot(cwd);
  if (!root) return undefined;
  const dotGit = join(root, ".git");
  return statIfPresent(dotGit)?.isFile() ? resolve(root, readText(dotGit).replace("gitdir:", "").trim()) : dotGit;
}

/** The branch is a decoration, so a repository that cannot be read or watched is no error. */
function quietly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function readBranch(gitDir: string): string {
  return plainLine(/^ref: refs\/heads\/(.+)/.exec(readText(join(gitDir, "HEAD")))?.[1] ?? "detached");
}

/** Reports the branch now and whenever it may have changed, without running git. Returns the function that stops. */
export function watchGitBranch(cwd: string, report: (branch: string | null) => void): () => void {
  const gitDir = quietly(() => findGitDir(cwd));
  const update = (): void => report((gitDir && quietly(() => readBranch(gitDir))) ?? null);
  update();
  // Git replaces HEAD by renaming, which a watcher on the file itself would not survive.
  const watcher = quietly(
    () => gitDir && watch(gitDir, { persistent: false }, (_, file) => file === "HEAD" && update()),
  );
  if (!watcher) return () => {};
  watcher.on("error", () => watcher.close());
  return () => watcher.close();
}
