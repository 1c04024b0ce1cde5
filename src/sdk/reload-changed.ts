import { type Diagnostic, formatLocation } from "../base/diagnostics.ts";
import { releaseExtension } from "../core/extensions/lifetime.ts";
import type { Extension } from "../core/extensions/types.ts";
import type { DefaultResourceLoader } from "../loader/resource-loader.ts";
import {
  hasChanged,
  isEditable,
  knownExtensionPaths,
  type TextKind,
  textFingerprints,
} from "../loader/watch/changes.ts";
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

type Outcome = Pick<ReloadReport, "loaded" | "removed" | "failed">;

const problemKey = (problem: Diagnostic): string => `${formatLocation(problem)} ${problem.message}`;

/** Each new version is built before the running one is dropped. `all` includes editable files that did not change. */
async function reloadStale(runtime: WatchedRuntime, all: boolean): Promise<Outcome> {
  const { session, services } = runtime;
  const { resourceLoader: loader, agentDir } = services;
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

  const { extensions: wanted, projectBlocked } = await loader.refresh();
  const known = new Set(knownExtensionPaths(loader));
  const isStale = all ? isEditable : hasChanged;
  const stale = wanted
    .filter(({ sourceInfo }) => !(projectBlocked && sourceInfo.scope === "project"))
    .filter(({ path }) => !known.has(path) || isStale(loader, agentDir, path));
  const attempts = await loader.loadExtensions(stale);

  const outcome: Outcome = { loaded: [], removed: [], failed: [] };
  for (const { path } of wanted) known.delete(path);
  for (const path of known) if (await swap(path, undefined)) outcome.removed.push(path);
  for (const [path, attempt] of attempts) {
    if ("diagnostic" in attempt) outcome.failed.push({ path, diagnostic: attempt.diagnostic });
    else if (await swap(path, attempt.extension)) outcome.loaded.push(path);
  }
  return outcome;
}

/**
 * Packages expect Pi's order, in which all of them stop before any runs again. That order cannot keep a running
 * version, so it is used only when every running extension would load the same files as before.
 */
async function reloadAll(runtime: WatchedRuntime): Promise<Outcome> {
  const { resourceLoader: loader, agentDir } = runtime.services;
  const { extensions: running, errors } = loader.getExtensions();
  const isInDoubt = ({ path }: Extension): boolean =>
    errors.some((error) => error.path === path) || hasChanged(loader, agentDir, path);
  if (running.some(isInDoubt)) return reloadStale(runtime, true);

  const before = knownExtensionPaths(loader);
  await runtime.session.reload();
  const after = loader.getExtensions();
  const known = new Set(knownExtensionPaths(loader));
  return {
    loaded: after.extensions.map(({ path }) => path),
    removed: before.filter((path) => !known.has(path)),
    failed: after.errors.flatMap(({ path, diagnostic }) => (diagnostic ? { path, diagnostic } : [])),
  };
}

async function reloadAndReport(runtime: WatchedRuntime, all: boolean): Promise<ReloadReport> {
  await runtime.session.waitForIdle();
  const loader = runtime.services.resourceLoader;
  const start = Date.now();
  const textBefore = textFingerprints(loader);
  const reported = new Set(all ? [] : loader.getDiagnostics().map(problemKey));
  const outcome = await (all ? reloadAll(runtime) : reloadStale(runtime, false));
  for (const { diagnostic } of outcome.failed) reported.add(problemKey(diagnostic));
  const textAfter = textFingerprints(loader);
  return {
    ...outcome,
    text: (Object.keys(textAfter) as TextKind[]).filter((kind) => textAfter[kind] !== textBefore[kind]),
    diagnostics: loader.getDiagnostics().filter((problem) => !reported.has(problemKey(problem))),
    ms: Date.now() - start,
  };
}

const latestReloads = new WeakMap<WatchedRuntime, Promise<unknown>>();

/** Brings the session in line with the disk, between turns and after any earlier call. `all` is a reload by hand. */
export function reloadChanged(runtime: WatchedRuntime, { all = false } = {}): Promise<ReloadReport> {
  const run = (): Promise<ReloadReport> => reloadAndReport(runtime, all);
  const report = latestReloads.get(runtime)?.then(run, run) ?? run();
  latestReloads.set(runtime, report);
  return report;
}
