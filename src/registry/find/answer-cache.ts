import { rmSync } from "node:fs";
import { join } from "node:path";
import { readText, writeFileAtomic } from "../../base/files.ts";
import { statePath } from "../../base/paths.ts";
import { digest } from "../digest.ts";

/** Its name carries the format's version, so another version's answers are simply not found. */
function cacheDir(agentDir: string): string {
  return statePath(agentDir, "cache", "search-v1");
}

export interface Remembered<Value> {
  time: number;
  value: Value;
}

/** Undefined for an answer that is missing or damaged. */
export function recall<Item>(agentDir: string, question: string): Remembered<Item[]> | undefined {
  try {
    const remembered = JSON.parse(readText(join(cacheDir(agentDir), digest(question))));
    return typeof remembered.time === "number" && Array.isArray(remembered.value) ? remembered : undefined;
  } catch {
    return undefined;
  }
}

export function remember(agentDir: string, question: string, value: unknown[]): void {
  try {
    writeFileAtomic(join(cacheDir(agentDir), digest(question)), JSON.stringify({ time: Date.now(), value }), {
      durable: false,
    });
  } catch {
    // A search works in a read-only agent folder too.
  }
}

/** For after a publish, which the next search should show. */
export function forgetSearches(agentDir: string): void {
  rmSync(cacheDir(agentDir), { recursive: true, force: true });
}
