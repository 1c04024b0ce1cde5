import { readSync } from "node:fs";

const LINE_FEED = 10;
const CHUNK_BYTES = 256 * 1024;

export interface Line {
  /** Without the line feed. The memory is used again for later lines. */
  bytes: Buffer;
  offset: number;
  isTerminated: boolean;
}

/** The lines of an open file from byte `start` on, in no more memory than the longest of them needs. */
export function* readLines(fd: number, start = 0, chunkSize = CHUNK_BYTES): Generator<Line> {
  let buffer = Buffer.allocUnsafe(chunkSize);
  let offset = start;
  let held = 0;
  for (;;) {
    if (held === buffer.length) buffer = Buffer.concat([buffer], held * 2);
    const count = readSync(fd, buffer, held, buffer.length - held, offset + held);
    const filled = buffer.subarray(0, held + count);
    if (count === 0) {
      if (held > 0) yield { bytes: filled, offset, isTerminated: false };
      return;
    }
    let from = 0;
    for (let end = filled.indexOf(LINE_FEED, held); end !== -1; end = filled.indexOf(LINE_FEED, from)) {
      yield { bytes: filled.subarray(from, end), offset: offset + from, isTerminated: true };
      from = end + 1;
    }
    held = filled.copy(buffer, 0, from);
    offset += from;
  }
}

/** Where `text` last occurs in the first `size` bytes of an open file, or -1. */
export function findLast(fd: number, text: string, size: number): number {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES + text.length);
  for (let end = size; end > 0; end -= CHUNK_BYTES) {
    const start = Math.max(0, end - CHUNK_BYTES);
    const found = chunk.subarray(0, readSync(fd, chunk, 0, chunk.length, start)).lastIndexOf(text);
    if (found !== -1) return start + found;
  }
  return -1;
}

const MESSAGE_OPENING =
  /^\{"type":"message","id":"([\w-]+)","parentId":(?:null|"([\w-]+)"),"timestamp":"([\w:.+-]+)","message":\{"role":"(\w+)"/;

export interface MessageOutline {
  id: string;
  parentId: string | null;
  timestamp: string;
  role: string;
}

/** Reads a message's place in the tree without parsing it, where the line is laid out as Pi and Pier write it. */
export function outlineMessage(bytes: Buffer): MessageOutline | undefined {
  if (bytes.at(-1) !== "}".charCodeAt(0)) return undefined;
  const [, id, parentId = null, timestamp, role] = MESSAGE_OPENING.exec(bytes.toString("latin1", 0, 200)) ?? [];
  return id && timestamp && role ? { id, parentId, timestamp, role } : undefined;
}
