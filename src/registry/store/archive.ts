import { createGunzip } from "node:zlib";
import { Parser } from "tar/parse";
import type { ReadEntry } from "tar/read-entry";
import { errorMessage, PierError } from "../../base/errors.ts";
import {
  foldersOf,
  innerPath,
  innerTarget,
  MAX_FILES,
  MAX_UNPACKED_BYTES,
  tooLarge,
  unsafeArchive,
} from "./safe-paths.ts";

/** Room for the headers and padding of `MAX_FILES` entries. */
const MAX_STREAM_BYTES = MAX_UNPACKED_BYTES + MAX_FILES * 2048;
const FILE_TYPES = ["File", "OldFile", "ContiguousFile"];

export interface ArchivedFile {
  /** The content as it was inflated. Joining a large file costs as much as writing it, so `data` does that on demand. */
  chunks: Buffer[];
  size: number;
  readonly data: Buffer;
  executable: boolean;
}

/** Paths are relative to the archive's top folder, with forward slashes, and cannot leave it. */
export interface Archive {
  files: Map<string, ArchivedFile>;
  /** Each symbolic link's target, which stays inside. */
  links: Map<string, string>;
  /** Links that point outside, and are left out. */
  strayLinks: string[];
}

function collectEntries(archive: Archive, label: string): (entry: ReadEntry) => void {
  let bytes = 0;
  let count = 0;
  return (entry) => {
    const path = innerPath(entry.path, label);
    const linked = entry.type === "Link" ? archive.files.get(innerPath(entry.linkpath ?? "", label)) : undefined;
    bytes += linked?.size ?? entry.size;
    if (entry.type !== "Directory") count++;
    if (bytes > MAX_UNPACKED_BYTES || count > MAX_FILES) throw tooLarge(label);
    if (path && linked) archive.files.set(path, linked);
    if (path && entry.type === "SymbolicLink") {
      const target = innerTarget(path, entry.linkpath ?? "");
      if (target) archive.links.set(path, target);
      else archive.strayLinks.push(path);
    }
    if (!path || !FILE_TYPES.includes(entry.type)) return void entry.resume();
    const chunks: Buffer[] = [];
    archive.files.set(path, {
      chunks,
      size: entry.size,
      get data() {
        return Buffer.concat(chunks);
      },
      executable: ((entry.mode ?? 0) & 0o111) !== 0,
    });
    entry.on("data", (chunk: Buffer) => chunks.push(chunk));
  };
}

/** Inflates off the main thread, in pieces, so that a bomb is refused at its first header. */
async function* inflated(input: Iterable<Buffer> | AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const pieces = (async function* () {
    yield* input;
  })();
  const { value: first = Buffer.alloc(0) } = (await pieces.next()) as IteratorResult<Buffer, undefined>;
  if (first[0] !== 0x1f || first[1] !== 0x8b) {
    yield first;
    return yield* pieces;
  }
  const chunkSize = Math.min(Math.max(first.length * 6, 2 ** 14), 2 ** 22);
  const gunzip = createGunzip({ chunkSize });
  const feed = async (): Promise<void> => {
    gunzip.write(first);
    for await (const piece of pieces) if (!gunzip.destroyed) gunzip.write(piece);
    gunzip.end();
  };
  feed().catch((error: Error) => gunzip.destroy(error));
  yield* gunzip;
}

/** Reads a tar, gzipped or not, into memory. Nothing touches the disk until all of it has passed. */
export async function readArchive(bytes: Buffer | AsyncIterable<Buffer>, label: string): Promise<Archive> {
  const archive: Archive = { files: new Map(), links: new Map(), strayLinks: [] };
  const parser = new Parser({ strict: true, zstd: false, brotli: false, onReadEntry: collectEntries(archive, label) });
  let fault: unknown;
  parser.on("error", (error) => (fault ??= error));
  try {
    let streamed = 0;
    for await (const chunk of inflated(Buffer.isBuffer(bytes) ? [bytes] : bytes)) {
      streamed += chunk.length;
      if (streamed > MAX_STREAM_BYTES) throw tooLarge(label);
      parser.write(chunk);
      if (fault) throw fault;
    }
    parser.end();
    if (fault) throw fault;
  } catch (cause) {
    if (cause instanceof PierError) throw cause;
    const detail = `${errorMessage(cause)}. Nothing was changed.`;
    throw new PierError("BAD_ARCHIVE", `${label} is not a readable tarball`, { detail, cause, hint: "pack it again" });
  }
  const folders = foldersOf([...archive.files.keys(), ...archive.links.keys()]);
  if (folders.size > MAX_FILES) throw tooLarge(label);
  const clash =
    [...folders].find((path) => archive.files.has(path) || archive.links.has(path)) ??
    [...archive.links.keys()].find((path) => archive.files.has(path));
  if (clash) throw unsafeArchive(label, `${clash} is more than one of file, folder and link.`);
  return archive;
}
