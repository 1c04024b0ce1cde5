import * as fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, PierError } from "../../base/errors.ts";
import { withFileLock } from "../../base/file-lock.ts";
import { isOwnerAlive, uniqueSuffix } from "../../base/files.ts";
import { readHistory } from "../history.ts";
import { userScope } from "../scope.ts";
import { isStored } from "../source.ts";
import { declarationOf, type PackageState, packageState, readState } from "../state.ts";
import type { TreeIndex } from "../store/build-tree.ts";
import { saveEdits, suspectFiles } from "../store/damage.ts";
import { discard, readIndex, walk } from "../store/files.ts";
import { knownProjects, leasedTrees, listFolder } from "../store/in-use.ts";
import { contentId, storePath, type Tree, treeOf } from "../store/paths.ts";
import type { PackageContext, Scope } from "../types.ts";

const RECENT_RECORDS = 10;
const RECENT_MS = 30 * 86_400_000;
const MAX_WAIT_MS = 60_000;

export interface PruneOptions {
  /** Also free what only the history uses. A rollback then has to download it again. */
  all?: boolean;
  dryRun?: boolean;
}

export interface Pruned {
  trees: number;
  downloads: number;
  bytes: number;
  /** Folders that now hold the files which somebody had edited in a freed tree. */
  saved: string[];
}

/** Throws if the scope's files do not parse, since what they use is then unknown. */
function treesUsedBy(agentDir: string, scope: Scope, withHistory: boolean): Tree[] {
  const state = readState(scope);
  const records = withHistory ? readHistory(agentDir, state).slice(0, RECENT_RECORDS) : [];
  const recent = records.filter(({ time }) => Date.now() - Date.parse(time) < RECENT_MS);
  const states: PackageState[] = [
    ...[...state.declared.keys()].map((key) => packageState(state, key)),
    ...recent.flatMap(({ changes }) => changes.flatMap(({ before, after }) => [before, after])),
  ];
  return states.flatMap(({ entry, locked }) =>
    declarationOf(scope, entry).flatMap(({ parsed }) =>
      locked && isStored(parsed) ? treeOf(agentDir, parsed, locked) : [],
    ),
  );
}

/** An install that is under way has put things in the store that no lock names yet. */
async function waitForInstalls({ agentDir, onProgress }: PackageContext): Promise<void> {
  const deadline = Date.now() + MAX_WAIT_MS;
  while (listFolder(storePath(agentDir, "staging")).some(isOwnerAlive)) {
    if (Date.now() > deadline) {
      throw new PierError("STORE_BUSY", "another process is still installing", {
        hint: "try again when it has finished",
      });
    }
    onProgress?.("Waiting for another install to finish");
    await sleep(50);
  }
}

/** A hard-linked file frees its space only when its last link goes. */
function bytesFreedBy(paths: string[]): number {
  const linksLeft = new Map<number, number>();
  let bytes = 0;
  for (const path of paths) {
    for (const file of fs.lstatSync(path).isDirectory() ? walk(path) : [""]) {
      const { ino, nlink, size } = fs.lstatSync(join(path, file));
      linksLeft.set(ino, (linksLeft.get(ino) ?? nlink) - 1);
      if (linksLeft.get(ino) === 0) bytes += size;
    }
  }
  return bytes;
}

async function rescue(agentDir: string, treeDir: string): Promise<string[]> {
  const index = readIndex<TreeIndex>(treeDir);
  const suspects = new Set(index && (await suspectFiles(treeDir, index)));
  // When every file has a new time, the store was copied rather than edited.
  if (index?.files.every(([path]) => suspects.has(path))) return [];
  return [saveEdits(agentDir, treeDir, [...suspects]) ?? []].flat();
}

function prune(context: PackageContext, scopes: Scope[], { all, dryRun }: PruneOptions): Promise<Pruned> {
  const { agentDir } = context;
  const unwanted = (folder: string, isWanted: (name: string) => boolean): string[] =>
    listFolder(storePath(agentDir, folder))
      .filter((name) => !isWanted(name))
      .map((name) => storePath(agentDir, folder, name));

  return withFileLock(storePath(agentDir), async () => {
    await waitForInstalls(context);
    const used = [userScope(agentDir), ...scopes, ...knownProjects(agentDir)].flatMap((scope) =>
      treesUsedBy(agentDir, scope, !all),
    );
    const treeIds = new Set([...used.map(({ id }) => id), ...leasedTrees(agentDir)]);
    const contentIds = new Set(used.flatMap(({ placements }) => placements.map(({ artifact }) => contentId(artifact))));
    const trees = unwanted("trees", (id) => treeIds.has(id));
    const downloads = unwanted("content", (id) => contentIds.has(id));
    const leftovers = [
      ...unwanted("staging", isOwnerAlive),
      ...unwanted("leases", isOwnerAlive),
      ...unwanted("inspections", (id) => treeIds.has(id)),
      ...unwanted("resolutions", () => !all),
    ];
    const doomed = [...trees, ...downloads, ...leftovers];
    const pruned = { trees: trees.length, downloads: downloads.length, bytes: bytesFreedBy(doomed) };
    if (dryRun) return { ...pruned, saved: [] };

    const saved = (await Promise.all(trees.map((dir) => rescue(agentDir, dir)))).flat();
    // Each folder leaves the store whole, so a kill cannot leave half a tree that passes for a whole one.
    const bin = storePath(agentDir, "staging", uniqueSuffix());
    fs.mkdirSync(bin, { recursive: true });
    for (const path of doomed) discard(path, bin);
    fs.rmSync(bin, { recursive: true, force: true });
    return { ...pruned, saved };
  });
}

/** Frees what no lock, recent history or running agent uses. `scopes` are spared besides those that the store knows. */
export async function pruneStore(
  context: PackageContext,
  scopes: Scope[],
  options: PruneOptions = {},
): Promise<Pruned> {
  try {
    return await prune(context, scopes, options);
  } catch (error) {
    if (options.dryRun || !["ENOSPC", "EDQUOT"].includes(errorCode(error) ?? "")) throw error;
    // Even taking the lock needs a little room, and these are only caches.
    for (const cache of ["inspections", "resolutions"])
      fs.rmSync(storePath(context.agentDir, cache), { recursive: true, force: true });
    return prune(context, scopes, options);
  }
}
