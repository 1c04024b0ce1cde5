import { type Diagnostic, formatLocation } from "../base/diagnostics.ts";
import { releaseExtension } from "../core/extensions/lifetime.ts";
import type { Extension } from "../core/extensions/types.ts";
import type { ExtensionSource } from "../loader/load-extensions.ts";
import type { DefaultResourceLoader } from "../loader/resource-loader.ts";
import { hasChanged, knownExtensionPaths, type TextKind, textFingerprints } from "../loader/watch/changes.ts";
import type { AgentSessionRuntime } from "./runtime.ts";

export type WatchedRuntime = AgentSessionRuntime<DefaultResourceLoader>;

export interface ReloadReport {
  /** Paths of the extensions that were added or replaced. */
  loaded: string[];
  removed: string[];
  /** Extensions whose new version did not load. A version that was running still is. */
  failed: { path: string; diagnostic: Diagnostic }[];
  /** The kinds of text resource that changed. */
  text: TextKind[];
  /** Other problems that the change brought, such as a broken skill or a project that is no longer trusted. */
  diagnostics: Diagnostic[];
  ms: number;
}

const problemKey = (problem: Diagnostic): string => `${formatLocation(problem)} ${problem.message}`;

const describeProblems = (loader: DefaultResourceLoader): Map<string, Diagnostic> =>
  new Map(loader.getDiagnostics().map((problem) => [problemKey(problem), problem]));

/** What has to be loaded and removed. A project that awaits approval stays as it runs. */
function planChanges(runtime: WatchedRuntime, wanted: ExtensionSource[], projectBlocked: boolean) {
  const { resourceLoader: loader, agentDir } = runtime.services;
  const known = new Set(knownExtensionPaths(loader));
  const wantedPaths = new Set(wanted.map(({ path }) => path));
  const allowed = wanted.filter(({ sourceInfo }) => !(projectBlocked && sourceInfo.scope === "project"));
  return {
    stale: allowed.filter((source) => !known.has(source.path) || hasChanged(loader, agentDir, source.path)),
    unwanted: [...known].filter((path) => !wantedPaths.has(path)),
  };
}

/** Brings the session in line with the disk. Each new version is built before the running one is dropped. */
export async function reloadChanged(runtime: WatchedRuntime): Promise<ReloadReport> {
  const { session, services } = runtime;
  const loader = services.resourceLoader;
  const start = Date.now();
  const [textBefore, problemsBefore] = [textFingerprints(loader), describeProblems(loader)];
  const { runtime: extensionRuntime } = loader.getExtensions();

  /** False if a new session or a full reload has taken over, with everything loaded afresh. */
  async function swap(path: string, next: Extension | undefined): Promise<boolean> {
    await session.waitForIdle();
    if (runtime.session !== session || loader.getExtensions().runtime !== extensionRuntime) {
      if (next) releaseExtension(next);
      return false;
    }
    loader.replaceExtension(path, next);
    await session.replaceExtension(path, next);
    return true;
  }

  const report: ReloadReport = { loaded: [], removed: [], failed: [], text: [], diagnostics: [], ms: 0 };
  const { extensions, projectBlocked } = await loader.refresh();
  const { stale, unwanted } = planChanges(runtime, extensions, projectBlocked);
  const attempts = await loader.loadExtensions(stale);
  for (const [path, attempt] of attempts) {
    if ("diagnostic" in attempt) report.failed.push({ path, diagnostic: attempt.diagnostic });
  }
  for (const path of unwanted) if (await swap(path, undefined)) report.removed.push(path);
  for (const [path, attempt] of attempts) {
    if ("extension" in attempt && (await swap(path, attempt.extension))) report.loaded.push(path);
  }

  const textAfter = textFingerprints(loader);
  const failures = new Set(report.failed.map(({ diagnostic }) => problemKey(diagnostic)));
  report.text = (Object.keys(textAfter) as TextKind[]).filter((kind) => textAfter[kind] !== textBefore[kind]);
  for (const [key, problem] of describeProblems(loader)) {
    if (!problemsBefore.has(key) && !failures.has(key)) report.diagnostics.push(problem);
  }
  return { ...report, ms: Date.now() - start };
}
