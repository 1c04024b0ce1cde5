import { setImmediate } from "node:timers/promises";
import type { AgentMessage } from "../messages.ts";
import type { SessionInfo, SessionListProgress } from "./entries.ts";
import { parseEntry } from "./format.ts";
import { outlineMessage, readLines } from "./lines.ts";
import { belongsTo, listSessionFiles, peekFile } from "./locate.ts";
import { readHeader } from "./read.ts";

/** How long listing may hold up the terminal before it reports and lets keys through. */
const SLICE_MS = 25;
/** The first slices are short, so that the newest sessions are drawn at once. */
const FIRST_SLICE_MS = 2;

function isSpeech(role: string): boolean {
  return role === "user" || role === "assistant";
}

function spokenText(message: AgentMessage): string {
  if (message.role !== "user" && message.role !== "assistant") return "";
  const { content } = message;
  if (typeof content === "string") return content;
  return Array.isArray(content) ? content.flatMap((block) => (block.type === "text" ? block.text : [])).join(" ") : "";
}

function readAllSpeech(fd: number): string {
  const texts: string[] = [];
  for (const { bytes } of readLines(fd)) {
    const outline = outlineMessage(bytes);
    const entry = outline && !isSpeech(outline.role) ? undefined : parseEntry(bytes.toString());
    if (entry?.type === "message") texts.push(spokenText(entry.message));
  }
  return texts.filter(Boolean).join(" ");
}

/** Parses only the first prompt and the entries that are not messages. The text for searching waits for a search. */
function describeSession(path: string, fd: number): SessionInfo | undefined {
  const header = readHeader(fd);
  if (!header) return undefined;
  let name: string | undefined;
  let speech: string | undefined;
  let lastSpoken = header.timestamp;
  let firstMessage = "";
  let messageCount = 0;
  for (const { bytes } of readLines(fd)) {
    let outline: { role: string; timestamp: string } | undefined = outlineMessage(bytes);
    if (!outline || (outline.role === "user" && !firstMessage)) {
      const entry = parseEntry(bytes.toString());
      if (entry?.type === "session_info") name = entry.name?.trim() || undefined;
      if (entry?.type !== "message") continue;
      outline = { role: entry.message.role, timestamp: entry.timestamp };
      if (outline.role === "user") firstMessage ||= spokenText(entry.message);
    }
    messageCount++;
    if (isSpeech(outline.role)) lastSpoken = outline.timestamp;
  }
  return {
    path,
    id: header.id,
    cwd: header.cwd,
    name,
    parentSessionPath: header.parentSession,
    created: new Date(header.timestamp),
    modified: new Date(lastSpoken),
    messageCount,
    firstMessage: firstMessage || "(no messages)",
    get allMessagesText() {
      speech ??= peekFile(path, readAllSpeech) ?? "";
      return speech;
    },
  };
}

/** The sessions in `dir` (by default, of every project), optionally only those of `cwd`. Latest activity first. */
export async function listSessions(
  { dir, cwd }: { dir?: string; cwd?: string },
  onProgress?: SessionListProgress,
  signal?: AbortSignal,
): Promise<SessionInfo[]> {
  const paths = listSessionFiles(dir);
  const sessions: SessionInfo[] = [];
  const sorted = (): SessionInfo[] => sessions.toSorted((a, b) => b.modified.getTime() - a.modified.getTime());
  let sliceMs = FIRST_SLICE_MS;
  let sliceEnd = Date.now() + sliceMs;
  for (const [index, path] of paths.entries()) {
    signal?.throwIfAborted();
    const session = peekFile(path, (fd) => describeSession(path, fd));
    if (session && (!cwd || !dir || belongsTo(cwd, dir, session))) sessions.push(session);
    if (Date.now() < sliceEnd && index + 1 < paths.length) continue;
    onProgress?.(index + 1, paths.length, sorted());
    await setImmediate();
    sliceMs = Math.min(2 * sliceMs, SLICE_MS);
    sliceEnd = Date.now() + sliceMs;
  }
  return sorted();
}
