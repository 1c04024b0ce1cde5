import { closeSync, fstatSync, openSync } from "node:fs";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { createDeferrer } from "./deferred.ts";
import { CURRENT_SESSION_VERSION, type FileEntry, type SessionEntry, type SessionHeader } from "./entries.ts";
import { isOutdated, migrateSessionEntries, parseEntry } from "./format.ts";
import { findLast, readLines } from "./lines.ts";

/** A smaller file is parsed whole and closed. */
const MIN_DEFERRED_FILE_BYTES = 4 * 1024 * 1024;
const COMPACTION_OPENING = '\n{"type":"compaction"';

export interface StoredSession {
  header: SessionHeader;
  entries: SessionEntry[];
  /** Whether the file is still in an older version. What is returned is always in the current one. */
  isOutdated: boolean;
  /** Where the last whole line ends. */
  end: number;
  damaged: DamagedLine[];
}

interface DamagedLine {
  line: number;
  text: string;
  /** How many sound entries precede it. */
  position: number;
}

export function withOpenFile<T>(path: string, flags: string, work: (fd: number) => T): T {
  // A conversation may quote anything that the user can read.
  const fd = openSync(path, flags, 0o600);
  try {
    return work(fd);
  } finally {
    closeSync(fd);
  }
}

export function readHeader(fd: number): SessionHeader | undefined {
  for (const { bytes } of readLines(fd, 0, 1024)) {
    const text = bytes.toString().trim();
    if (!text) continue;
    const entry = parseEntry(text);
    return entry?.type === "session" && typeof entry.id === "string" ? { ...entry, cwd: entry.cwd ?? "" } : undefined;
  }
  return undefined;
}

function requireHeader(fd: number, path: string): SessionHeader {
  const header = readHeader(fd);
  if (!header) {
    throw new PierError("NOT_A_SESSION", `${path} is not a session file`, {
      detail: "Its first line is not a session header. Nothing was changed.",
      hint: "`pi --resume` lists your sessions",
    });
  }
  if ((header.version ?? 1) > CURRENT_SESSION_VERSION) {
    throw new PierError("NEWER_FORMAT", `${path} is a version ${header.version} session`, {
      detail: `This Pier reads versions up to ${CURRENT_SESSION_VERSION}. Nothing was changed.`,
      hint: "update Pier",
    });
  }
  return header;
}

/** Reads a session without changing its file. */
export function readSession(path: string): StoredSession {
  return withOpenFile(path, "r", (fd) => {
    const header = requireHeader(fd, path);
    const session: StoredSession = { header, entries: [], isOutdated: isOutdated(header), end: 0, damaged: [] };
    const { size } = fstatSync(fd);
    // What follows the last compaction is needed at once, and deferring it would only add work.
    const deferUntil =
      size < MIN_DEFERRED_FILE_BYTES || session.isOutdated ? -1 : findLast(fd, COMPACTION_OPENING, size);
    const defer = deferUntil > 0 ? createDeferrer(openSync(path, "r")) : undefined;
    let number = 0;
    for (const line of readLines(fd)) {
      number++;
      if (line.isTerminated) session.end = line.offset + line.bytes.length + 1;
      const entry = (line.offset < deferUntil && defer?.(line)) || parseEntry(line.bytes.toString());
      if (entry) {
        if (entry.type !== "session") session.entries.push(entry);
        continue;
      }
      const text = line.bytes.toString();
      if (text.trim()) session.damaged.push({ line: number, text, position: session.entries.length });
    }
    if (session.isOutdated) migrateSessionEntries([header, ...session.entries] satisfies FileEntry[]);
    return session;
  });
}

/**
 * Joins the entries on either side of a damaged line, which would otherwise cut off all that precedes it.
 * A line that tore in an earlier run has no children and was reported then.
 */
export function bridgeDamage({ entries, damaged }: StoredSession, path: string): Diagnostic[] {
  if (damaged.length === 0) return [];
  const ids = new Set(entries.map((entry) => entry.id));
  return damaged.flatMap(({ line, text, position }): Diagnostic[] => {
    const next = entries[position];
    if (next) {
      if (!next.parentId || ids.has(next.parentId)) return [];
      const statedParent = /"parentId":"([\w-]+)"/.exec(text)?.[1];
      next.parentId = statedParent && ids.has(statedParent) ? statedParent : (entries[position - 1]?.id ?? null);
    }
    const message = `this line is ${next ? "damaged" : "incomplete"} and was skipped; the rest of the session is intact`;
    return [{ type: "warning", message, path, line }];
  });
}
