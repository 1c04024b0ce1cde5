import { closeSync, fstatSync, openSync } from "node:fs";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { createDeferrer } from "./deferred.ts";
import { CURRENT_SESSION_VERSION, type SessionEntry, type SessionHeader } from "./entries.ts";
import { isOutdated, migrateSessionEntries, parseEntry } from "./format.ts";
import { findLast, type Line, readLines } from "./lines.ts";

/** A smaller file is parsed whole and closed. */
const LARGE_FILE_BYTES = 4 * 1024 * 1024;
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

function readEntries(
  fd: number,
  header: SessionHeader,
  defer?: (line: Line) => SessionEntry | undefined,
): StoredSession {
  const session: StoredSession = { header, entries: [], isOutdated: isOutdated(header), end: 0, damaged: [] };
  let number = 0;
  for (const line of readLines(fd)) {
    number++;
    if (line.isTerminated) session.end = line.offset + line.bytes.length + 1;
    const entry = defer?.(line) ?? parseEntry(line.bytes.toString());
    if (entry) {
      if (entry.type !== "session") session.entries.push(entry);
      continue;
    }
    const text = line.bytes.toString();
    if (text.trim()) session.damaged.push({ line: number, text, position: session.entries.length });
  }
  migrateSessionEntries([header, ...session.entries]);
  return session;
}

/**
 * V8 enlarges its young generation for as long as objects survive there, as entries do, by up to 100 MB that it
 * keeps. Code caches are tied to the flags, so the default is back before anything else is compiled.
 */
function withoutHeapGrowth<T>(work: () => T): T {
  const { setFlagsFromString } = process.getBuiltinModule("node:v8");
  setFlagsFromString("--semi-space-growth-factor=1");
  try {
    return work();
  } finally {
    setFlagsFromString("--semi-space-growth-factor=2");
  }
}

/** Reads a session without changing its file. */
export function readSession(path: string): StoredSession {
  return withOpenFile(path, "r", (fd) => {
    const header = requireHeader(fd, path);
    const { size } = fstatSync(fd);
    if (size < LARGE_FILE_BYTES || isOutdated(header)) return readEntries(fd, header);
    // What follows the last compaction is needed at once, and deferring it would only add work.
    const compactedUntil = findLast(fd, COMPACTION_OPENING, size);
    const defer = compactedUntil === -1 ? undefined : createDeferrer(openSync(path, "r"));
    return withoutHeapGrowth(() =>
      readEntries(fd, header, (line) => (line.offset < compactedUntil ? defer?.(line) : undefined)),
    );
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
