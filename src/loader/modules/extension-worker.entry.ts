import { importEntry } from "./import-entry.ts";
import { createBatch, createScope } from "./instances.ts";

/** A failure is left unhandled, which Node turns into the worker's `error` event. */
export function runWorker(path: string, agentDir: string): void {
  process.argv[1] = path;
  void importEntry(createScope(path, createBatch()), agentDir);
}
