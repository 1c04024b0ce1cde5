import { posix } from "node:path";
import { createGunzip } from "node:zlib";
import { Parser } from "tar/parse";
import type { ReadEntry } from "tar/read-entry";
import { errorMessage, PierError } from "../../base/errors.ts";

export const MAX_UNPACKED_BYTES: number = 2 ** 30;
export const MAX_FILES = 100_000;
const MAX_PATH_LENGTH = 1024;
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

export function unsafeArchive(label: string, detail: string): PierError {
  return new PierError("UNSAFE_ARCHIVE", `${label} holds a path that is not safe to unpack`, {
    detail: `${detail} Nothing was changed.`,
    hint: "tell the package's author",
  });
}

export function tooLarge(label: string): PierError {
  return new PierError("PACKAGE_TOO_LARGE", `${label} is too large`, {
    detail: `A package may unpack to 1 GiB and ${MAX_FILES} files. Nothing was changed.`,
    hint: "if you trust it, unpack it yourself and install the folder",
  });
}

/** Backslashes count as separators, as they do on Windows. */
function isRooted(path: string): boolean {
  return /^([/\\]|[a-z]:)/i.test(path);
}

/** Drops the top folder, whatever its name, as npm does. */
function innerPath(path: string, label: string): string {
  const parts = path.split(/[/\\]/);
  if (isRooted(path) || parts.includes("..")) throw unsafeArchive(label, `${path} leaves the package.`);
  if (path.length > MAX_PATH_LENGTH || path.includes("\0")) throw unsafeArchive(label, "A file name is not valid.");
  return parts.filter((part, index) => index > 0 && part !== "" && part !== ".").join("/");
}

/**
 * A normalised target climbs first and then only descends. From a real folder, such a link cannot be led outside by
 * other links of its kind. Undefined if it climbs too far.
 */
export function innerTarget(path: string, target: string): string | undefined {
  const normalised = posix.normalize(target.replaceAll("\\", "/"));
  const reached = posix.join(posix.dirname(path), normalised);
  return isRooted(target) || reached === ".." || reached.startsWith("../") ? undefined : normalised;
}

/** Every folder above the paths, each after its parent. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  const addParent = (path: string): void => {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (!parent || folders.has(parent)) return;
    addParent(parent);
    folders.add(parent);
  };
  for (const path of paths) addParent(path);
  return folders;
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
function tarStream(bytes: Buffer): AsyncIterable<Buffer> | Buffer[] {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return [bytes];
  return createGunzip({ chunkSize: Math.min(Math.max(bytes.length * 6, 2 ** 14), 2 ** 22) }).end(bytes);
}

/** Reads a tar, gzipped or not, into memory. Nothing touches the disk until all of it has passed. */
export async function readArchive(bytes: Buffer, label: string): Promise<Archive> {
  const archive: Archive = { files: new Map(), links: new Map(), strayLinks: [] };
  const parser = new Parser({ strict: true, zstd: false, brotli: false, onReadEntry: collectEntries(archive, label) });
  let fault: unknown;
  parser.on("error", (error) => (fault ??= error));
  try {
    let streamed = 0;
    for await (const chunk of tarStream(bytes)) {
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
