import { readTextIfPresent, writeFileAtomic } from "../../../base/files.ts";
import { statePath } from "../../../base/paths.ts";
import type { DefaultResourceLoader } from "../../../loader/resource-loader.ts";

/*
 * `pi config` runs no package's code, since it is where one goes to switch off a package that hangs. What it says of
 * load times and failures is what the terminal last saw.
 */

const FORMAT_VERSION = 1;
const MAX_REMEMBERED = 1000;

export interface LoadRecord {
  ms: number;
  error?: string;
}

/** By the package's folder, which changes with its version. */
export type LoadRecords = Record<string, LoadRecord | undefined>;

const cachePath = (agentDir: string): string => statePath(agentDir, "cache", "last-load.json");

export function currentLoads(loader: DefaultResourceLoader): LoadRecords {
  return Object.fromEntries(
    loader.getPackages().map(({ package: { root }, loadMs, diagnostics }) => {
      const error = diagnostics.find(({ type }) => type === "error")?.message;
      return [root, { ms: Math.ceil(loadMs), error }];
    }),
  );
}

/** A cache that is damaged or in another format is as good as none. */
export function recallLoads(agentDir: string): LoadRecords {
  try {
    const { version, packages } = JSON.parse(readTextIfPresent(cachePath(agentDir)) ?? "{}");
    return version === FORMAT_VERSION ? { ...packages } : {};
  } catch {
    return {};
  }
}

export function rememberLoads({
  agentDir,
  resourceLoader,
}: {
  agentDir: string;
  resourceLoader: DefaultResourceLoader;
}): void {
  const loads = currentLoads(resourceLoader);
  if (Object.keys(loads).length === 0) return;
  const packages = Object.fromEntries(Object.entries({ ...recallLoads(agentDir), ...loads }).slice(-MAX_REMEMBERED));
  try {
    writeFileAtomic(cachePath(agentDir), JSON.stringify({ version: FORMAT_VERSION, packages }), { durable: false });
  } catch {
    // The agent works from a read-only folder too.
  }
}
