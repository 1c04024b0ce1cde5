import { PierError } from "../../base/errors.ts";
import { CURRENT_SESSION_VERSION, type FileEntry, type NewSessionOptions, type SessionHeader } from "./entries.ts";

/** Checks only what indexing a session reads. The rest is kept as it is. */
function isSound(entry: FileEntry): boolean {
  if (entry.type === "message") return typeof entry.message.role === "string";
  if (entry.type === "session_info") return typeof (entry.name ?? "") === "string";
  return typeof entry.type === "string";
}

/** Undefined for a line that is not an entry. */
export function parseEntry(line: string): FileEntry | undefined {
  try {
    const entry = JSON.parse(line.trim());
    return isSound(entry) ? entry : undefined;
  } catch {
    return undefined;
  }
}

export function parseSessionEntries(text: string): FileEntry[] {
  return text.split("\n").flatMap((line) => parseEntry(line) ?? []);
}

export function serializeEntry(entry: FileEntry): string {
  return `${JSON.stringify(entry)}\n`;
}

export function assertValidSessionId(id: string): void {
  if (/^[a-z0-9]([\w.-]{0,198}[a-z0-9])?$/i.test(id)) return;
  throw new PierError("BAD_SESSION_ID", `${JSON.stringify(id)} cannot be a session id`, {
    hint: "use up to 200 letters, digits, dots, dashes and underscores, with a letter or digit at each end",
  });
}

/** Ids need to be distinct, not secret, and loading `node:crypto` would slow every start. */
export function randomHex(digits: number): string {
  return Array.from({ length: digits }, () => Math.floor(Math.random() * 16).toString(16)).join("");
}

/** A version 7 UUID, which sorts by time. */
function newSessionId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomHex(3)}-8${randomHex(3)}-${randomHex(12)}`;
}

export function createHeader(
  cwd: string,
  { id = newSessionId(), parentSession }: NewSessionOptions = {},
): SessionHeader {
  assertValidSessionId(id);
  const timestamp = new Date().toISOString();
  return { type: "session", version: CURRENT_SESSION_VERSION, id, timestamp, cwd, parentSession };
}

export function isOutdated(header: SessionHeader): boolean {
  return (header.version ?? 1) < CURRENT_SESSION_VERSION;
}

/** Version 1 is a list. Its ids come from positions, so that two processes that upgrade one file agree. */
function linkIntoTree(entries: FileEntry[]): void {
  const idAt = (index: number): string => index.toString(16).padStart(8, "0");
  let parentId: string | null = null;
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "session") continue;
    Object.assign(entry, { id: idAt(index), parentId });
    parentId = entry.id;
    if (entry.type === "compaction" && "firstKeptEntryIndex" in entry) {
      entry.firstKeptEntryId = idAt(Number(entry.firstKeptEntryIndex));
      delete entry.firstKeptEntryIndex;
    }
  }
}

/** Upgrades a header and its entries in place. */
export function migrateSessionEntries(entries: FileEntry[]): void {
  const header = entries.find((entry) => entry.type === "session");
  if (!header || !isOutdated(header)) return;
  if ((header.version ?? 1) < 2) linkIntoTree(entries);
  for (const entry of entries) {
    if (entry.type === "message" && (entry.message.role as string) === "hookMessage") entry.message.role = "custom";
  }
  header.version = CURRENT_SESSION_VERSION;
}
