import { fstatSync, mkdirSync, readSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { withFileLockSync } from "../../base/file-lock.ts";
import { statIfPresent, writeFileAtomic } from "../../base/files.ts";
import { unreadLine } from "./deferred.ts";
import type { FileEntry, SessionEntry } from "./entries.ts";
import { parseEntry, serializeEntry } from "./format.ts";
import { outlineMessage, readLines } from "./lines.ts";
import { readSession, withOpenFile } from "./read.ts";

/** A session's file, and how much of it this process has seen. */
export interface SessionFile {
  path: string;
  /** Every line before this byte was read or written by this process. */
  seen: number;
  isOutdated: boolean;
}

function upgrade(file: SessionFile): void {
  withFileLockSync(file.path, () => {
    const { header, entries, damaged, isOutdated } = readSession(file.path);
    if (!isOutdated) return;
    const lines = [serializeEntry(header), ...damaged.map(({ text }) => `${text}\n`), ...entries.map(serializeEntry)];
    writeFileAtomic(file.path, lines.join(""));
  });
  Object.assign(file, { isOutdated: false, seen: 0 });
}

function endsMidLine(fd: number, size: number): boolean {
  const last = Buffer.alloc(1);
  readSync(fd, last, 0, 1, size - 1);
  return last.toString() !== "\n";
}

/** A message that is still on disk is copied as it stands, unless damage before it has given it another parent. */
function lineOf(entry: FileEntry): string | Buffer {
  if (entry.type !== "message") return serializeEntry(entry);
  const line = unreadLine(entry);
  if (line && outlineMessage(line)?.parentId === entry.parentId) return Buffer.concat([line, Buffer.from("\n")]);
  // Reading a deferred message first brings in the fields that follow it.
  void entry.message;
  return serializeEntry(entry);
}

/** Writes a whole session to a file that is missing or empty. */
export function createFile(file: SessionFile, entries: FileEntry[]): void {
  mkdirSync(dirname(file.path), { recursive: true });
  withOpenFile(file.path, "a", (fd) => {
    try {
      for (const entry of entries) writeFileSync(fd, lineOf(entry));
    } catch (error) {
      // Half a copy would pass for the most recent session.
      rmSync(file.path, { force: true });
      throw error;
    }
    Object.assign(file, { isOutdated: false, seen: fstatSync(fd).size });
  });
}

/** Each line is one write in append mode, so the lines of several processes never mix or overwrite each other. */
export function appendEntry(file: SessionFile, entry: SessionEntry): void {
  if (file.isOutdated) upgrade(file);
  withOpenFile(file.path, "a+", (fd) => {
    const { size } = fstatSync(fd);
    const isUpToDate = size === file.seen;
    const line = Buffer.from((!isUpToDate && endsMidLine(fd, size) ? "\n" : "") + serializeEntry(entry));
    writeFileSync(fd, line);
    if (isUpToDate && fstatSync(fd).size === size + line.length) file.seen += line.length;
  });
}

/** The entries beyond what this process has seen. They may include some of its own. */
export function readUnseen(file: SessionFile): SessionEntry[] {
  if (file.isOutdated || (statIfPresent(file.path)?.size ?? 0) <= file.seen) return [];
  return withOpenFile(file.path, "r", (fd) => {
    const entries: SessionEntry[] = [];
    for (const { bytes, offset, isTerminated } of readLines(fd, file.seen)) {
      if (!isTerminated) break;
      file.seen = offset + bytes.length + 1;
      const entry = parseEntry(bytes.toString());
      if (entry && entry.type !== "session") entries.push(entry);
    }
    return entries;
  });
}
