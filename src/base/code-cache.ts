import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script, type ScriptOptions } from "node:vm";
import { crc32 } from "node:zlib";
import { writeFileAtomic } from "./files.ts";

/** Eight rather than four, so that V8's data stays aligned and need not be copied. */
const CHECKSUM_BYTES = 8;
const SAVE_WHEN_QUIET_MS = 3000;

export interface CodeCache {
  /** `key` must be a file name that changes whenever `source` does: V8 itself compares only their lengths. */
  compile(key: string, source: string, options: ScriptOptions): Script;
  /** Writes what is new now. This also happens by itself, after a quiet moment or at exit. */
  save(): void;
}

/** V8 does not check its data for damage and would crash on it, hence the checksum. */
function readChecked(path: string): Buffer | undefined {
  try {
    const file = readFileSync(path);
    const data = file.subarray(CHECKSUM_BYTES);
    return file.readUInt32LE(0) === crc32(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

function writeChecked(path: string, data: Buffer): void {
  const header = Buffer.alloc(CHECKSUM_BYTES);
  header.writeUInt32LE(crc32(data));
  writeFileAtomic(path, Buffer.concat([header, data]), { durable: false });
}

/**
 * Keeps V8's bytecode under `root`. Scripts are saved after they have run, which includes the functions that V8
 * compiles at their first call. A miss means that the program took a new path, so it saves the earlier scripts
 * again too, with whatever that path compiled in them.
 */
export function createCodeCache(root: string): CodeCache {
  const dir = join(root, `${process.versions.v8}-${process.arch}`);
  const scripts = new Map<string, Script>();
  let pendingSave: NodeJS.Timeout | undefined;

  function save(): void {
    if (!pendingSave) return;
    clearTimeout(pendingSave);
    pendingSave = undefined;
    process.off("exit", save);
    try {
      for (const [key, script] of scripts) writeChecked(join(dir, key), script.createCachedData());
    } catch {
      // A cache that cannot be written costs time and nothing else.
    }
    scripts.clear();
  }

  function compile(key: string, source: string, options: ScriptOptions): Script {
    const cachedData = readChecked(join(dir, key));
    const script = new Script(source, { ...options, cachedData });
    scripts.set(key, script);
    if (!cachedData || script.cachedDataRejected) {
      if (!pendingSave) process.on("exit", save);
      pendingSave = pendingSave?.refresh() ?? setTimeout(save, SAVE_WHEN_QUIET_MS).unref();
    }
    return script;
  }

  return { compile, save };
}
