import { type Diagnostic, toDiagnostic } from "../base/diagnostics.ts";
import { errorCode } from "../base/errors.ts";
import { changedDuringLoad, pathsToWatch } from "../loader/watch/changes.ts";
import { createWatcher } from "../loader/watch/watcher.ts";
import { type ReloadReport, reloadChanged, type WatchedRuntime } from "./reload-changed.ts";

/** A new session, a reload by hand and a lazy `import()` all change what has to be watched, and announce nothing. */
const REVIEW_PATHS_MS = 500;

export interface ReloadHooks {
  /** Called once for each save that changed anything. */
  onReload(report: ReloadReport): void;
  /** Watching or reloading itself failed. */
  onProblem(diagnostic: Diagnostic): void;
}

/** Reloads what is saved, between turns, in this session and those that replace it. Returns the function that stops. */
export function watchResources(runtime: WatchedRuntime, hooks: ReloadHooks): () => void {
  const seenProblems = new Set<string>();
  let [isDue, isReloading, isStopped] = [false, false, false];

  function warn(error: unknown): void {
    const problem = toDiagnostic(error);
    // A limit on watches fails for every further folder.
    const cause = errorCode(error) ?? problem.message;
    if (seenProblems.has(cause)) return;
    seenProblems.add(cause);
    hooks.onProblem({
      type: "warning",
      message: `some saves will go unnoticed: ${problem.message}`,
      hint: "use /reload",
    });
  }

  async function catchUp(): Promise<void> {
    isDue = true;
    if (isReloading) return;
    isReloading = true;
    while (isDue && !isStopped) {
      await runtime.session.waitForIdle();
      isDue = false;
      try {
        const report = await reloadChanged(runtime);
        isDue ||= reviewPaths();
        const { ms: _, ...changes } = report;
        if (!isStopped && Object.values(changes).some((list) => list.length > 0)) hooks.onReload(report);
      } catch (error) {
        hooks.onProblem(toDiagnostic(error));
      }
    }
    isReloading = false;
  }

  /** True if the paths changed. A file may then have been saved before it was watched. */
  function reviewPaths(): boolean {
    const { resourceLoader, agentDir } = runtime.services;
    return !isStopped && watcher.watch(pathsToWatch(resourceLoader, agentDir));
  }

  const watcher = createWatcher(catchUp, warn);
  const review = setInterval(
    () => !isReloading && runtime.session.isIdle && reviewPaths() && catchUp(),
    REVIEW_PATHS_MS,
  ).unref();
  reviewPaths();
  const { resourceLoader, agentDir } = runtime.services;
  // Extensions can take a while to load, and nothing was watching meanwhile.
  if (changedDuringLoad(resourceLoader, agentDir)) void catchUp();

  return () => {
    isStopped = true;
    clearInterval(review);
    watcher.close();
  };
}
