import * as fs from "node:fs";
import { statIfPresent } from "../../../base/files.ts";
import { detectSupportedImageMimeTypeFromFile } from "../../images/detect.ts";
import type { FileOperations, ReadOperations } from "./definitions.ts";

const CHUNK_BYTES = 1024 * 1024;

/** A pipe or a device could block for ever, or never end. */
function requireRegularFile(path: string, stats: fs.Stats): void {
  if (!stats.isFile())
    throw new Error(`${path} is ${stats.isDirectory() ? "a folder, not a file" : "not a regular file"}`);
}

function writeAt(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/**
 * Writing in place keeps a file's owner, mode and links. The part that makes it grow goes first, so that a full
 * disk is met while the old content is still whole.
 */
function overwrite(path: string, bytes: Buffer, oldSize: number): void {
  const fd = fs.openSync(path, "r+");
  let size = oldSize;
  try {
    writeAt(fd, bytes.subarray(oldSize), oldSize);
    writeAt(fd, bytes.subarray(0, oldSize), 0);
    size = bytes.length;
  } finally {
    fs.ftruncateSync(fd, size);
    fs.closeSync(fd);
  }
}

/** Only a large file goes through the thread pool, which costs more than a small read does. */
async function* readChunks(path: string, { signal }: { signal?: AbortSignal }): AsyncIterable<Uint8Array> {
  if (fs.statSync(path).size <= CHUNK_BYTES) yield fs.readFileSync(path);
  else yield* fs.createReadStream(path, { signal, highWaterMark: CHUNK_BYTES });
}

export const localFiles: FileOperations & ReadOperations = {
  access: async (path) => requireRegularFile(path, fs.statSync(path)),
  readFile: async (path) => fs.readFileSync(path),
  mkdir: async (path) => void fs.mkdirSync(path, { recursive: true }),
  createReadStream: readChunks,
  detectImageMimeType: detectSupportedImageMimeTypeFromFile,
  async writeFile(path, content) {
    const stats = statIfPresent(path);
    if (!stats) return fs.writeFileSync(path, content);
    requireRegularFile(path, stats);
    overwrite(path, Buffer.from(content), stats.size);
  },
};
