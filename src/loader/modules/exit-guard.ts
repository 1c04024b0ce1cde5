import { PierError } from "../../base/errors.ts";
import { filesReachedFrom } from "./import-log.ts";
import type { Scope } from "./instances.ts";
import { isDependencyOf } from "./resolve.ts";
import { trackedFrames } from "./stack-traces.ts";

const loading = new Map<Scope, (error: Error) => void>();
let realExit: typeof process.exit;

/** The caller is told from the stack, so that the user can still quit while extensions load. */
function guardedExit(code?: number | string | null): never {
  const error = new PierError("EXTENSION_EXIT", `it called process.exit(${code ?? ""}) while loading`);
  const callers = trackedFrames(error).map(({ path }) => path);
  // As in `work().catch(process.exit)`, which Pier itself never does.
  const isPromiseCallback = !/^\s+at (?!async |.*\b(?:guardedExit|task_queues)\b)/m.test(String(error.stack));
  const isCaller = ({ batch, entry }: Scope): boolean =>
    isPromiseCallback ||
    callers.some((path) => filesReachedFrom(batch, entry).has(path)) ||
    (callers.length > 0 && callers.every((path) => isDependencyOf(entry, path)));
  const culprit = [...loading].findLast(([scope]) => isCaller(scope));
  if (!culprit) return realExit.call(process, code);
  culprit[1](error);
  throw error;
}

/** Runs `load`, and fails it if the extension tries to end the process meanwhile, even if it catches the error. */
export async function withExitGuard<T>(scope: Scope, load: () => Promise<T>): Promise<T> {
  if (process.exit !== guardedExit) realExit = process.exit;
  process.exit = guardedExit;
  try {
    return await new Promise<T>((resolve, reject) => {
      loading.set(scope, reject);
      load().then(resolve, reject);
    });
  } finally {
    loading.delete(scope);
    if (loading.size === 0 && process.exit === guardedExit) process.exit = realExit;
  }
}
