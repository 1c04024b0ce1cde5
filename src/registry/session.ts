import { setMaxListeners } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import pMap from "p-map";
import type { Diagnostic } from "../base/diagnostics.ts";
import { withFileLock } from "../base/file-lock.ts";
import { uniqueSuffix, writeFault } from "../base/files.ts";
import { type NpmConfig, readNpmConfig } from "./npm/config.ts";
import { storePath } from "./store/paths.ts";
import type { PackageContext } from "./types.ts";

const PACKAGES_AT_ONCE = 12;

/** What the steps of one operation share. */
export interface Session {
  context: PackageContext;
  agentDir: string;
  /** A scratch folder on the store's file system. While it exists, `pi prune` waits. */
  readonly staging: string;
  /** Aborts when the operation is over, which ends the downloads that turned out not to be needed. */
  signal: AbortSignal;
  warnings: Diagnostic[];
  npm(): NpmConfig;
  /** Does each piece of work once, however many steps ask for it. */
  once<T>(key: string, work: () => Promise<T>): Promise<T>;
}

export async function withSession<T>(context: PackageContext, work: (session: Session) => Promise<T>): Promise<T> {
  const { agentDir } = context;
  const staging = storePath(agentDir, "staging", uniqueSuffix());
  // A read-only store still serves whatever needs nothing new.
  const fault = writeFault(storePath(agentDir));
  if (!fault) await withFileLock(storePath(agentDir), () => mkdirSync(staging, { recursive: true }));
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const started = new Map<string, Promise<unknown>>();
  let config: NpmConfig | undefined;
  try {
    return await work({
      context,
      agentDir,
      get staging() {
        if (fault) throw fault;
        return staging;
      },
      signal: controller.signal,
      warnings: [],
      npm: () => (config ??= readNpmConfig()),
      once<Result>(key: string, task: () => Promise<Result>): Promise<Result> {
        if (!started.has(key))
          started.set(key, controller.signal.aborted ? Promise.reject(controller.signal.reason) : task());
        return started.get(key) as Promise<Result>;
      },
    });
  } finally {
    controller.abort();
    await Promise.allSettled(started.values());
    if (!fault) rmSync(staging, { recursive: true, force: true });
  }
}

export function warn(session: Session, message: string, hint?: string): void {
  if (session.warnings.some((warning) => warning.message === message)) return;
  session.warnings.push({ type: "warning", message, ...(hint && { hint }) });
}

export interface Failure {
  source: string;
  error: unknown;
}

/** Works on several packages at a time, and keeps their order. One failure does not stop the others. */
export async function forEachPackage<Item extends { source: string }, Result>(
  items: Iterable<Item>,
  work: (item: Item) => Promise<Result>,
): Promise<{ results: Result[]; failures: (Failure & { item: Item })[] }> {
  const attempt = (item: Item): Promise<{ result: Result } | (Failure & { item: Item })> =>
    work(item).then(
      (result) => ({ result }),
      (error: unknown) => ({ source: item.source, item, error }),
    );
  const outcomes = await pMap(items, attempt, { concurrency: PACKAGES_AT_ONCE });
  return {
    results: outcomes.flatMap((outcome) => ("result" in outcome ? [outcome.result] : [])),
    failures: outcomes.filter((outcome) => "error" in outcome),
  };
}
