import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../base/errors.ts";
import { readText, uniqueSuffix } from "../../base/files.ts";

/**
 * Every file in the store has this modification time, so one `lstat` shows whether it was written to since. That
 * matters because files are hard-linked: an edit in one tree is an edit in all that share the file.
 */
export const STORE_MTIME_SECONDS: number = Date.UTC(2000, 0, 1) / 1000;
export const INDEX_FILE = "index.json";

/** What a store folder was made with. Lists rather than objects, since any name can be a file's. */
export interface FileIndex {
  files: [path: string, size: number][];
  links: [path: string, target: string][];
  /** What a repository refers to and the folder lacks, in words. */
  omissions: string[];
}

export function writeStoreFile(path: string, chunks: Uint8Array[], executable: boolean): void {
  const file = fs.openSync(path, "w", executable ? 0o755 : 0o644);
  try {
    for (const chunk of chunks) {
      for (let written = 0; written < chunk.length; ) written += fs.writeSync(file, chunk, written);
    }
    fs.futimesSync(file, STORE_MTIME_SECONDS, STORE_MTIME_SECONDS);
  } finally {
    fs.closeSync(file);
  }
}

export function isUntouched(path: string, size: number): boolean {
  try {
    const stats = fs.lstatSync(path);
    return stats.isFile() && stats.size === size && stats.mtimeMs === STORE_MTIME_SECONDS * 1000;
  } catch {
    return false;
  }
}

/** Undefined when the folder is missing or its index is damaged. Either way it has to be made again. */
export function readIndex<Index extends FileIndex>(dir: string): Index | undefined {
  try {
    const index = JSON.parse(readText(join(dir, INDEX_FILE))) as Index;
    return [index.files, index.links, index.omissions].every(Array.isArray) ? index : undefined;
  } catch {
    return undefined;
  }
}

/** Every file and link below `dir`, relative to it. Links are not followed. */
export function* walk(dir: string): Generator<string> {
  const folders = [""];
  for (const folder of folders) {
    for (const entry of fs.readdirSync(`${dir}/${folder}`, { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(`${folder}${entry.name}/`);
      else yield folder + entry.name;
    }
  }
}

/** Takes a folder out of the store in one step. It goes when `staging` does. */
export function discard(dir: string, staging: string): void {
  try {
    fs.renameSync(dir, join(staging, uniqueSuffix()));
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
  }
}

/** Moves a finished folder into the store. If another process got there first, its copy is as good. */
export function publish(built: string, dir: string, index: FileIndex): void {
  fs.writeFileSync(join(built, INDEX_FILE), JSON.stringify(index));
  fs.mkdirSync(dirname(dir), { recursive: true });
  try {
    fs.renameSync(built, dir);
  } catch (error) {
    if (!fs.existsSync(join(dir, INDEX_FILE))) throw error;
  }
}
