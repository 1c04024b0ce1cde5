import { closeSync, readSync } from "node:fs";
import type { Usage } from "@earendil-works/pi-ai";
import type { AgentMessage } from "../messages.ts";
import type { FileEntry, SessionEntry, SessionMessageEntry } from "./entries.ts";
import { parseEntry } from "./format.ts";
import { type Line, outlineMessage } from "./lines.ts";

/*
 * Most of a large session lies before its last compaction and is never looked at again.
 * Those messages stay on disk until something reads `entry.message`. The file stays open meanwhile,
 * so renaming or deleting it does no harm.
 */

const WINDOW_BYTES = 256 * 1024;
const SOURCE = Symbol("source");

/** The memory is used again by the next read. */
type ReadRange = (offset: number, length: number) => Buffer;

interface Source {
  read: ReadRange;
  offset: number;
  length: number;
  message: AgentMessage | undefined;
}

type DeferredEntry = SessionMessageEntry & { [SOURCE]: Source };

let openFiles: FinalizationRegistry<number> | undefined;

/** Takes over `fd`. Messages are mostly wanted in order, so each read fetches the lines that follow too. */
function createRangeReader(fd: number): ReadRange {
  let window = Buffer.allocUnsafe(WINDOW_BYTES);
  let start = 0;
  let end = 0;
  const read: ReadRange = (offset, length) => {
    if (offset < start || offset + length > end) {
      if (length > window.length) window = Buffer.allocUnsafe(length);
      const wanted = offset < start ? length : Math.max(length, WINDOW_BYTES);
      start = offset;
      end = offset + readSync(fd, window, 0, wanted, offset);
    }
    return window.subarray(offset - start, Math.min(offset + length, end) - start);
  };
  openFiles ??= new FinalizationRegistry(closeSync);
  openFiles.register(read, fd);
  return read;
}

function loadMessage(entry: DeferredEntry): AgentMessage {
  const { read, offset, length } = entry[SOURCE];
  const stored = parseEntry(read(offset, length).toString());
  if (stored?.type !== "message" || stored.id !== entry.id) {
    const content = "[A message is missing here: its line in the session file is damaged.]";
    return {
      role: "custom",
      customType: "damaged-entry",
      content,
      display: true,
      timestamp: Date.parse(entry.timestamp),
    };
  }
  // Fields that follow the message on its line appear with it.
  for (const key in stored) if (!(key in entry)) Reflect.set(entry, key, Reflect.get(stored, key));
  return stored.message;
}

/** One pair of functions for all entries, which lets V8 give them one compact shape. */
const MESSAGE_PROPERTY: PropertyDescriptor & ThisType<DeferredEntry> = {
  enumerable: true,
  configurable: true,
  get() {
    this[SOURCE].message ??= loadMessage(this);
    return this[SOURCE].message;
  },
  set(message: AgentMessage) {
    this[SOURCE].message = message;
  },
};

/** Takes over `fd`. The function returns undefined for a line that has to be parsed at once. */
export function createDeferrer(fd: number): (line: Line) => SessionMessageEntry | undefined {
  const read = createRangeReader(fd);
  return ({ bytes, offset }) => {
    const outline = outlineMessage(bytes);
    if (!outline) return undefined;
    const entry = { type: "message", id: outline.id, parentId: outline.parentId, timestamp: outline.timestamp };
    const source: Source = { read, offset, length: bytes.length, message: undefined };
    Object.defineProperty(entry, SOURCE, { value: source });
    return Object.defineProperty(entry, "message", MESSAGE_PROPERTY) as DeferredEntry;
  };
}

/** The line of an entry whose message has never been read, without its line feed. It lasts until the next read. */
export function unreadLine(entry: FileEntry): Buffer | undefined {
  const source = (entry as Partial<DeferredEntry>)[SOURCE];
  return source && !source.message ? source.read(source.offset, source.length) : undefined;
}

/** What an entry cost. Totalling a large session this way leaves its messages on disk. */
export function usageOf(entry: SessionEntry): Usage | undefined {
  const line = unreadLine(entry)?.toString();
  if (line?.includes('"usage"') === false) return undefined;
  const whole = line ? parseEntry(line) : entry;
  const holder = whole?.type === "message" ? whole.message : whole;
  return holder && "usage" in holder ? holder.usage : undefined;
}
