import { type FSWatcher, readdirSync, watch } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, PierError } from "../../base/errors.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { ancestors } from "../../base/paths.ts";

/** An editor's save is several events: truncate and write, or write and rename. */
const QUIET_MS = 20;
/** Each takes one of the system's watches. Imported files are watched even past this limit. */
const MAX_FOLDERS = 10_000;
const GONE = ["ENOENT", "ENOTDIR"];

export interface Watcher {
  /** Replaces what is watched. A path may be a file or a folder, and need not exist yet. False if nothing differs. */
  watch(paths: string[]): boolean;
  close(): void;
}

/** For each folder to watch, the paths in it that matter, or "all". */
type Plan = Map<string, Set<string> | "all">;

const isIgnored = (name: string): boolean => name.startsWith(".") || name === "node_modules" || name.endsWith("~");

/** Watches the way to `path` as well, so that it is found again after it or a folder above it is replaced. */
function planRoute(plan: Plan, path: string): void {
  for (const step of ancestors(path).slice(0, -1)) {
    const wanted = plan.get(dirname(step)) ?? new Set();
    if (wanted !== "all") plan.set(dirname(step), wanted.add(step));
  }
}

function planTree(plan: Plan, path: string): void {
  planRoute(plan, path);
  const stats = statIfPresent(path);
  if (!stats) return;
  const real = realPath(path);
  if (real !== path) planRoute(plan, real);
  if (stats.isDirectory()) planFolder(plan, real);
}

function planFolder(plan: Plan, dir: string): void {
  if (plan.get(dir) === "all") return;
  if (plan.size > MAX_FOLDERS) {
    throw new PierError("TOO_MANY_FOLDERS", `the resource folders hold more than ${MAX_FOLDERS} folders`);
  }
  plan.set(dir, "all");
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (isIgnored(entry.name)) continue;
    if (entry.isDirectory()) planFolder(plan, join(dir, entry.name));
    else if (entry.isSymbolicLink()) planTree(plan, join(dir, entry.name));
  }
}

/**
 * Calls `onChange` once things have gone quiet after a change. It watches folders, never files, since editors replace
 * a file to save it. Node's recursive mode would descend into `node_modules`, and loses a root that is deleted.
 */
export function createWatcher(onChange: () => void, onError: (error: unknown) => void): Watcher {
  let roots: string[] = [];
  let plan: Plan = new Map();
  let handles: FSWatcher[] = [];
  let foldersChanged = false;
  let quiet: NodeJS.Timeout | undefined;

  function attempt(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!GONE.includes(errorCode(error) ?? "")) onError(error);
    }
  }

  function notice(dir: string, event: string, name: string | null): void {
    const path = join(dir, name ?? "");
    const wanted = plan.get(dir);
    const isWanted = wanted === "all" ? !isIgnored(name ?? "") || roots.includes(path) : wanted?.has(path);
    if (name && !isWanted && !plan.has(path)) return;
    if (event === "rename") attempt(() => (foldersChanged ||= plan.has(path) || !!statIfPresent(path)?.isDirectory()));
    quiet = quiet?.refresh() ?? setTimeout(settle, QUIET_MS).unref();
  }

  function settle(): void {
    quiet = undefined;
    if (foldersChanged) open();
    onChange();
  }

  /** The new handles open before the old ones close, so that no event falls between them. */
  function open(): void {
    const previous = handles;
    [plan, handles, foldersChanged] = [new Map(), [], false];
    for (const root of roots) attempt(() => planTree(plan, root));
    for (const dir of plan.keys()) {
      const listener = (event: string, name: string | null): void => notice(dir, event, name);
      attempt(() =>
        handles.push(watch(dir, { persistent: false }, listener).on("error", () => notice(dir, "rename", null))),
      );
    }
    for (const handle of previous) handle.close();
  }

  return {
    watch(paths) {
      if (paths.join("\0") === roots.join("\0")) return false;
      roots = paths;
      open();
      return true;
    },
    close() {
      clearTimeout(quiet);
      roots = [];
      open();
    },
  };
}
