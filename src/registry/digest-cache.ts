import { readCacheFile, writeCacheFile } from "../base/cache-file.ts";
import { statePath } from "../base/paths.ts";
import { type Digest, digest } from "./digest.ts";

/** Room for the packages of other projects, besides those that are in use. */
const SPARE_ENTRIES = 30;

/**
 * Loading Node's crypto module takes longer than the rest of finding the packages, so the digests that a start needs
 * are kept, each under the whole of its input.
 */
export function withCachedDigests<T>(agentDir: string, work: (digestOf: Digest) => T): T {
  const path = statePath(agentDir, "cache", "digests-v1");
  const used = new Map<string, string>();
  let saved: Map<string, string> | undefined;
  const result = work((text) => {
    saved ??= new Map(JSON.parse(readCacheFile(path)?.toString() ?? "[]"));
    const value = saved.get(text) ?? digest(text);
    used.set(text, value);
    return value;
  });
  if ([...used.keys()].some((text) => !saved?.has(text))) {
    const spare = [...(saved ?? [])].filter(([text]) => !used.has(text)).slice(0, SPARE_ENTRIES);
    writeCacheFile(path, Buffer.from(JSON.stringify([...used, ...spare])));
  }
  return result;
}
