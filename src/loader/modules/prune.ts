import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../../registry/store/in-use.ts";
import { packsDir, readPack } from "./pack.ts";

/** Deletes the packs of other builds of Pier, and those with a file that is gone, as after a package was pruned. */
export function prunePacks(agentDir: string): void {
  const current = packsDir(agentDir);
  const list = (dir: string): string[] => listFolder(dir).map((name) => join(dir, name));
  const otherBuilds = list(dirname(current)).filter((dir) => dir !== current);
  const outdated = list(current).filter((path) => ![...readPack(path).files.keys()].every(existsSync));
  for (const path of [...otherBuilds, ...outdated]) rmSync(path, { recursive: true, force: true });
}
