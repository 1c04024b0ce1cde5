import { readFileSync } from "node:fs";
import { checksum } from "./checksum.ts";
import { writeFileAtomic } from "./files.ts";

/** Eight rather than four, so that V8's data stays aligned and need not be copied. */
const CHECKSUM_BYTES = 8;
const SAVE_WHEN_QUIET_MS = 3000;

/** Undefined for a missing or damaged file. V8 does not check its data for damage and would crash on it. */
export function readCacheFile(path: string): Buffer | undefined {
  try {
    const file = readFileSync(path);
    const data = file.subarray(CHECKSUM_BYTES);
    return file.readUInt32LE(0) === checksum(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

export function writeCacheFile(path: string, ...parts: Uint8Array[]): void {
  const file = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), ...parts]);
  file.writeUInt32LE(checksum(file.subarray(CHECKSUM_BYTES)));
  try {
    writeFileAtomic(path, file, { durable: false });
  } catch {
    // A cache that cannot be written costs time and nothing else.
  }
}

export interface DeferredSave {
  /** Saves after a quiet moment or at exit, whichever comes first. */
  schedule(): void;
  /** Saves now, if a save is scheduled. */
  flush(): void;
}

export function deferSave(save: () => void): DeferredSave {
  let pending: NodeJS.Timeout | undefined;

  function flush(): void {
    if (!pending) return;
    clearTimeout(pending);
    pending = undefined;
    process.off("exit", flush);
    save();
  }

  function schedule(): void {
    if (!pending) process.on("exit", flush);
    pending = pending?.refresh() ?? setTimeout(flush, SAVE_WHEN_QUIET_MS).unref();
  }

  return { schedule, flush };
}
