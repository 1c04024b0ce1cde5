import { closeSync, readSync } from "node:fs";
import type { Usage } from "@earendil-works/pi-ai";
import type { AgentMessage } from "../messages.ts";
import type { SessionEntry, SessionMessageEntry } from "./entries.ts";
import { parseEntry } from "./format.ts";
import { type Line, outlineMessage } from "./lines.ts";

/*
 * Most of a large session lies before its last compaction, or on other branches, and is never looked at again.
 * Such a session's messages stay on disk until something reads `entry.message`. The file stays open meanwhile,
 * so renaming or deleting it does no harm.
 */

/** Parsing a shorter line costs less than deferring it. */
const MIN_DEFERRED_BYTES = 400;
const WINDOW_BYTES = 256 * 1024;

let openFiles: FinalizationRegistry<number> | undefined;
/** Reads the line of an entry whose message is still on disk. */
const lineReaders = new WeakMap<SessionEntry, () => string | undefined>();

/** Takes over `fd`. Messages are mostly wanted in order, so each read fetches the lines that follow too. */
function createRangeReader(fd: number): (offset: number, length: number) => string {
  let window = Buffer.allocUnsafe(WINDOW_BYTES);
  let start = 0;
  let end = 0;
  const readRange = (offset: number, length: number): string => {
    if (offset < start || offset + length > end) {
      if (length > window.length) window = Buffer.allocUnsafe(length);
      const wanted = offset < start ? length : Math.max(length, WINDOW_BYTES);
      start = offset;
      end = offset + readSync(fd, window, 0, wanted, offset);
    }
    return window.toString("utf8", offset - start, Math.min(offset + length, end) - start);
  };
  openFiles ??= new FinalizationRegistry(closeSync);
  openFiles.register(readRange, fd);
  return readRange;
}

function unreadableMessage(timestamp: string): AgentMessage {
  const content = "[A message is missing here: its line in the session file is damaged.]";
  return { role: "custom", customType: "damaged-entry", content, display: true, timestamp: Date.parse(timestamp) };
}

/** Takes over `fd`. The function returns undefined for a line that should be parsed at once. */
export function createDeferrer(fd: number): (line: Line) => SessionMessageEntry | undefined {
  const readRange = createRangeReader(fd);
  return ({ bytes, offset }) => {
    const { length } = bytes;
    const outline = length >= MIN_DEFERRED_BYTES ? outlineMessage(bytes) : undefined;
    if (!outline) return undefined;
    const { id, parentId, timestamp } = outline;
    let loaded: AgentMessage | undefined;
    const entry: SessionMessageEntry = {
      type: "message",
      id,
      parentId,
      timestamp,
      get message() {
        if (loaded) return loaded;
        const stored = parseEntry(readRange(offset, length));
        const isIntact = stored?.type === "message" && stored.id === id;
        loaded = isIntact ? stored.message : unreadableMessage(timestamp);
        // Fields that follow the message on its line appear with it.
        if (isIntact) Object.assign(entry, stored, { parentId: entry.parentId });
        return loaded;
      },
      set message(message) {
        loaded = message;
      },
    };
    lineReaders.set(entry, () => (loaded ? undefined : readRange(offset, length)));
    return entry;
  };
}

/** What an entry cost. Totalling a large session this way leaves its messages on disk. */
export function usageOf(entry: SessionEntry): Usage | undefined {
  const line = lineReaders.get(entry)?.();
  const whole = line === undefined ? entry : line.includes('"usage"') ? parseEntry(line) : undefined;
  const holder = whole?.type === "message" ? whole.message : whole;
  return holder && "usage" in holder ? holder.usage : undefined;
}
