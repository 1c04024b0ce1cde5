import { join } from "node:path";
import type { Script } from "node:vm";
import { deferSave, readCacheFile, writeCacheFile } from "../../base/cache-file.ts";
import { checksum } from "../../base/checksum.ts";
import { statIfPresent } from "../../base/files.ts";
import { statePath } from "../../base/paths.ts";
import type { CompiledFile } from "./compiled.ts";

/** Filled in by the build. Each build keeps its own packs, so this layout and the compiler's output may change freely. */
declare const __sourceHash: string;

const ALIGNMENT = 8;
/** Also well above the size up to which Node's buffers share their memory. */
const WORTH_RELEASING = 500_000;

export interface CachedFile extends Omit<CompiledFile, "code"> {
  path: string;
  /** Of the source. This is the key: `stamp` only saves reading a file that cannot have changed. */
  hash: string;
  stamp: string | undefined;
  /** Where specifiers led, kept only within the store, where the answer cannot change. */
  resolved: Record<string, string | null>;
  /** Bytes until first use. */
  code: string | Buffer;
  bytecode?: Buffer;
  /** The bytecode was made before the file ever ran, so it lacks the functions that a run compiles. */
  isBytecodePartial?: boolean;
  script?: Script;
}

/** What loading one entry point compiles, kept in a single file, since a read costs more than what it reads. */
export interface Pack {
  agentDir: string;
  /** The entry point of the extension that it serves. */
  entry: string;
  /** The pack's own file. */
  path: string;
  files: Map<string, CachedFile>;
  /** The file as it was read. `code` and `bytecode` are views of it. */
  bytes?: Buffer;
}

type IndexRow = [file: Omit<CachedFile, "code" | "bytecode" | "script">, codeSize: number, bytecodeSize: number];

const openPacks = new Map<string, Pack>();
const changedPacks = new Set<Pack>();

const aligned = (size: number): number => Math.ceil(size / ALIGNMENT) * ALIGNMENT;

/** The layout is the index's size, the index as JSON, then each file's code and V8 bytecode, all aligned. */
export function readPack(path: string): Pick<Pack, "files" | "bytes"> {
  const files = new Map<string, CachedFile>();
  const data = readCacheFile(path);
  if (!data?.length) return { files };
  let offset = 0;
  const take = (size: number): Buffer => {
    offset += aligned(size);
    return data.subarray(offset - aligned(size)).subarray(0, size);
  };
  const index: IndexRow[] = JSON.parse(take(take(4).readUInt32LE()).toString());
  for (const [file, codeSize, bytecodeSize] of index) {
    files.set(file.path, { ...file, code: take(codeSize), bytecode: bytecodeSize ? take(bytecodeSize) : undefined });
  }
  return { files, bytes: data };
}

function writePack(pack: Pack): void {
  const index: IndexRow[] = [];
  const blobs: Buffer[] = [];
  for (const { code, bytecode, script, ...file } of pack.files.values()) {
    if (!statIfPresent(file.path)) continue;
    // Taken after the script has run, V8's data includes the functions that it compiled at their first call.
    const parts = [Buffer.from(code), script?.createCachedData() ?? bytecode ?? Buffer.alloc(0)] as const;
    index.push([file, parts[0].length, parts[1].length]);
    blobs.push(...parts);
  }
  const json = Buffer.from(JSON.stringify(index));
  const size = Buffer.alloc(4);
  size.writeUInt32LE(json.length);
  const padded = [size, json, ...blobs].flatMap((part) => [part, Buffer.alloc(aligned(part.length) - part.length)]);
  writeCacheFile(pack.path, ...padded);
}

const saving = deferSave(() => {
  for (const pack of changedPacks) writePack(pack);
  changedPacks.clear();
});

export const savePacks = saving.flush;

export function markChanged(pack: Pack): void {
  changedPacks.add(pack);
  saving.schedule();
}

export function packsDir(agentDir: string): string {
  return statePath(agentDir, "cache", "modules", __sourceHash);
}

/** Two entry points whose names collide share a pack, which is harmless: files are found in it by path. */
export function openPack(agentDir: string, entryPath: string): Pack {
  const path = join(packsDir(agentDir), checksum(Buffer.from(entryPath)).toString(16));
  const pack = openPacks.get(path) ?? { agentDir, entry: entryPath, path, ...readPack(path) };
  openPacks.set(path, pack);
  return pack;
}

/**
 * Lets go of the bytes that were read, once the entry point has run. By then they count as long-lived and would wait
 * for a full collection. Moved to a new object that nobody keeps, they are freed by the next minor one.
 */
export function releaseBytes({ files, bytes }: Pack): void {
  if (!bytes?.length || bytes.buffer.byteLength < WORTH_RELEASING) return;
  for (const file of files.values()) {
    if (typeof file.code !== "string") file.code = Buffer.from(file.code);
    file.bytecode &&= Buffer.from(file.bytecode);
  }
  structuredClone(bytes.buffer, { transfer: [bytes.buffer as ArrayBuffer] });
}

/**
 * What `import()` loads goes into a pack of its own, so that a start does not read what it may never run. A module
 * that waits at its top level is probably waiting for that import, and keeps it.
 */
export function packForLazyImport(pack: Pack, importer: CachedFile, path: string): Pack {
  return importer.format === "async" ? pack : Object.assign(openPack(pack.agentDir, path), { entry: pack.entry });
}

/** Holds what was compiled ahead for an entry point's `import()` calls, until a run shows which pack needs it. */
export function reserveOf({ agentDir, entry }: Pack): Pack {
  return Object.assign(openPack(agentDir, `${entry}?reserve`), { entry });
}

export function findInPack(pack: Pack, path: string): CachedFile | undefined {
  if (pack.files.has(path)) return pack.files.get(path);
  const reserved = reserveOf(pack).files.get(path);
  if (reserved) {
    pack.files.set(path, reserved);
    markChanged(pack);
  }
  return reserved;
}
