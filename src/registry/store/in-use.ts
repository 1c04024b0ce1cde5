import * as fs from "node:fs";
import { join } from "node:path";
import {
  isOwnerAlive,
  readText,
  readTextIfPresent,
  realPath,
  uniqueSuffix,
  writeFault,
  writeFileAtomic,
} from "../../base/files.ts";
import { statePath } from "../../base/paths.ts";
import { scopeStateDir } from "../scope.ts";
import type { Scope } from "../types.ts";
import { storePath } from "./paths.ts";

/* What `pi prune` has to spare: the projects whose locks point into the store, and the trees of running agents. */

const LOCATION_FILE = "location";
const leaseFiles = new Map<string, string>();

export function listFolder(dir: string): string[] {
  return fs.existsSync(dir) ? fs.readdirSync(dir) : [];
}

export function rememberScope(agentDir: string, scope: Scope): void {
  if (scope.name === "user") return;
  const path = join(scopeStateDir(agentDir, scope), LOCATION_FILE);
  if (!fs.existsSync(path) && !writeFault(storePath(agentDir))) writeFileAtomic(path, realPath(scope.dir));
}

export function knownProjects(agentDir: string): Scope[] {
  const dir = statePath(agentDir, "scopes");
  const locations = listFolder(dir).flatMap((name) => readTextIfPresent(join(dir, name, LOCATION_FILE)) ?? []);
  return locations.map((location) => ({ name: "project", dir: location }));
}

/** Protects these trees until this process ends. */
export function leaseTrees(agentDir: string, treeIds: string[]): void {
  if (treeIds.length === 0) return;
  const dir = storePath(agentDir, "leases");
  const path = leaseFiles.get(dir) ?? join(dir, uniqueSuffix());
  fs.mkdirSync(dir, { recursive: true });
  fs.appendFileSync(path, `${treeIds.join("\n")}\n`);
  if (leaseFiles.size === 0) {
    process.once("exit", () => {
      for (const lease of leaseFiles.values()) fs.rmSync(lease, { force: true });
    });
  }
  leaseFiles.set(dir, path);
}

export function leasedTrees(agentDir: string): string[] {
  const dir = storePath(agentDir, "leases");
  return listFolder(dir).flatMap((name) => (isOwnerAlive(name) ? readText(join(dir, name)).split("\n") : []));
}
