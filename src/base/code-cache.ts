import { join } from "node:path";
import { Script, type ScriptOptions } from "node:vm";
import { deferSave, readCacheFile, writeCacheFile } from "./cache-file.ts";

export interface CodeCache {
  /** `key` must be a file name that changes whenever `source` does: V8 itself compares only their lengths. */
  compile(key: string, source: string, options: ScriptOptions): Script;
}

/**
 * Keeps V8's bytecode under `root`. Scripts are saved after they have run, which includes the functions that V8
 * compiles at their first call. A miss means that the program took a new path, so it saves the earlier scripts
 * again too, with whatever that path compiled in them.
 */
export function createCodeCache(root: string): CodeCache {
  const dir = join(root, `${process.versions.v8}-${process.arch}`);
  const scripts = new Map<string, Script>();
  const saving = deferSave(() => {
    for (const [key, script] of scripts) writeCacheFile(join(dir, key), script.createCachedData());
    scripts.clear();
  });

  function compile(key: string, source: string, options: ScriptOptions): Script {
    const cachedData = readCacheFile(join(dir, key));
    const script = new Script(source, { ...options, cachedData });
    scripts.set(key, script);
    if (!cachedData || script.cachedDataRejected) saving.schedule();
    return script;
  }

  return { compile };
}
