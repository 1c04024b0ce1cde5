import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { matchGlob, walk } from "./walk.ts";

export const MAX_FILE_BYTES: number = 128 * 1024 * 1024;
/** Starting the time limit on a pattern costs a thread, so files are matched many at a time. */
const BATCH_BYTES = 2 * 1024 * 1024;

interface TextFile {
  path: string;
  bytes: Buffer;
}

interface Selection {
  isFolder: boolean;
  glob?: string;
  /** Receives the files that are unreadable or too large. */
  skipped: string[];
  signal?: AbortSignal;
}

/** Reads into `buffer` from `start` on, or into new memory where that is too small. Undefined for a binary file. */
function readUnlessBinary(path: string, buffer: Buffer, start: number): Buffer | undefined {
  const fd = openSync(path, "r");
  try {
    let end = start;
    while (end < buffer.length) {
      const count = readSync(fd, buffer, end, buffer.length - end, end - start);
      if (count === 0) break;
      end += count;
    }
    const bytes = buffer.subarray(start, end);
    if (bytes.includes(0)) return undefined;
    if (end < buffer.length) return bytes;
    if (fstatSync(fd).size > MAX_FILE_BYTES) throw new RangeError(`${path} is too large`);
    const whole = readFileSync(fd);
    return whole.includes(0) ? undefined : whole;
  } finally {
    closeSync(fd);
  }
}

/** The text files at or under `target`, in batches. Each batch reuses the memory of the one before. */
export async function* readTextFiles(target: string, selection: Selection): AsyncIterable<TextFile[]> {
  const { isFolder, glob, skipped, signal } = selection;
  if (!isFolder && !statSync(target).isFile()) throw new Error(`${target} is not a regular file.`);
  const root = isFolder ? target : dirname(target);
  const entries = isFolder ? walk(target, signal) : [{ path: basename(target), isFile: true }];
  const isWanted = isFolder && glob ? matchGlob(glob) : () => true;
  const buffer = Buffer.allocUnsafe(2 * BATCH_BYTES);
  let batch: TextFile[] = [];
  let used = 0;
  for await (const { path, isFile } of entries) {
    if (!isFile || !isWanted(path)) continue;
    try {
      const bytes = readUnlessBinary(`${root}/${path}`, buffer, used);
      if (!bytes?.length) continue;
      batch.push({ path, bytes });
      used += bytes.length;
    } catch {
      skipped.push(path);
    }
    if (used < BATCH_BYTES) continue;
    yield batch;
    [batch, used] = [[], 0];
  }
  yield batch;
}
