import { type FSWatcher, watch } from "node:fs";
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

/** Reports the branch now and whenever it changes, without running git. Returns the function that stops. */
export function watchGitBranch(cwd: string, report: (branch: string | null) => void): () => void {
  let watcher: FSWatcher | undefined;
  const read = (): void => {
    try {
      const gitDir = findGitDir(cwd);
      if (!gitDir) return report(null);
      const branch = /^ref: refs\/heads\/(.+)/.exec(readText(join(gitDir, "HEAD")))?.[1];
      report(branch ? plainLine(branch) : "detached");
      // Git replaces HEAD by renaming, which a watcher on the file itself would not survive.
      watcher ??= watch(gitDir, { persistent: false }, (_, file) => file === "HEAD" && read()).on("error", () => {});
    } catch {
      // The branch is a decoration: a repository that cannot be read or watched must not stop the agent.
    }
  };
  report(null);
  read();
  return () => watcher?.close();
}
