/*
 * The only code that Node loads by itself. It loads the rest of the bundle chunk by chunk through the code cache,
 * which Node 20 does not have and Node 22 fills before anything has run.
 */
import { accessSync, constants, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { BundleRuntime } from "./bundle.ts";
import { checksum } from "./checksum.ts";
import { createCodeCache } from "./code-cache.ts";
import { lazyBuiltin } from "./lazy-builtins.ts";
import { getAgentDir, statePath } from "./paths.ts";
import { installPolyfills } from "./polyfills.ts";

const distDir = import.meta.dirname;
const chunkDir = join(distDir, "chunks");
const nodeRequire = createRequire(join(chunkDir, "/"));
const chunks = new Map<string, { exports: unknown }>();

/** Beside the code where that is allowed, so that every agent folder shares it. */
function codeCacheDir(): string {
  try {
    accessSync(distDir, constants.W_OK);
    return join(distDir, "code-cache");
  } catch {
    return statePath(getAgentDir(), "cache", "bundle");
  }
}

installPolyfills();
const codeCache = createCodeCache(codeCacheDir());

const chunkRequire = Object.assign(
  (specifier: string): unknown =>
    /^\.\/[^/]+\.cjs$/.test(specifier)
      ? loadEntry(specifier.slice("./".length, -".cjs".length))
      : (lazyBuiltin(specifier) ?? nodeRequire(specifier)),
  nodeRequire,
);

const runtime: BundleRuntime = { loadEntry, nativeImport: (specifier, options) => import(specifier, options) };

export function loadEntry(name: string): unknown {
  const loaded = chunks.get(name);
  if (loaded) return loaded.exports;
  const filename = join(chunkDir, `${name}.cjs`);
  const bytes = readFileSync(filename);
  const source = `(function(exports,require,module,__filename,__dirname,__bundle){${bytes}\n})`;
  const run = codeCache.compile(`${name}-${checksum(bytes)}`, source, { filename }).runInThisContext();
  const chunk = { exports: {} };
  chunks.set(name, chunk);
  try {
    run(chunk.exports, chunkRequire, chunk, filename, chunkDir, runtime);
  } catch (error) {
    chunks.delete(name);
    throw error;
  }
  return chunk.exports;
}
