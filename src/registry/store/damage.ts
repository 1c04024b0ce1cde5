import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { statePath } from "../../base/paths.ts";
import { integrityOf } from "../digest.ts";
import { forEachPaced } from "../pace.ts";
import type { Session } from "../session.ts";
import type { StoredSource } from "../source.ts";
import type { TreeIndex } from "./build-tree.ts";
import { obtainArchive } from "./content.ts";
import { INDEX_FILE, isUntouched, readIndex, walk } from "./files.ts";
import { locator } from "./layout.ts";
import { lockedOrigin } from "./origin.ts";
import type { Tree } from "./paths.ts";

export interface Damage {
  /** Relative to the tree. */
  path: string;
  problem: "modified" | "missing" | "added";
}

function linkTarget(path: string): string | undefined {
  try {
    return fs.readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The files that may have been changed or added, going by names, sizes and times alone. */
export async function suspectFiles(dir: string, { files, links }: TreeIndex): Promise<string[]> {
  const unlisted = new Set<string>();
  await forEachPaced(walk(dir), (path) => unlisted.add(path));
  unlisted.delete(INDEX_FILE);
  const changed: string[] = [];
  await forEachPaced(files, ([path, size]) => {
    if (!unlisted.delete(path) || !isUntouched(`${dir}/${path}`, size)) changed.push(path);
  });
  for (const [path, target] of links)
    if (!unlisted.delete(path) || linkTarget(`${dir}/${path}`) !== target) changed.push(path);
  return [...changed, ...unlisted];
}

/** Compares every byte of a tree with the archives that the lock describes. */
export async function findDamage(session: Session, source: StoredSource, tree: Tree): Promise<Damage[]> {
  const index = readIndex<TreeIndex>(tree.dir);
  const unchecked = new Set(walk(tree.dir));
  unchecked.delete(INDEX_FILE);
  const damage: Damage[] = index ? [] : [{ path: INDEX_FILE, problem: "missing" }];
  const check = (path: string, isRight: (file: string) => boolean): void => {
    if (!unchecked.delete(path)) damage.push({ path, problem: "missing" });
    else if (!isRight(join(tree.dir, path))) damage.push({ path, problem: "modified" });
  };
  const checkFile = (path: string, isRight: (data: Buffer) => boolean): void =>
    check(path, (file) => fs.lstatSync(file).isFile() && isRight(fs.readFileSync(file)));

  for (const [path, target] of index?.links ?? []) check(path, (file) => linkTarget(file) === target);
  if (tree.allowScripts) {
    for (const [path, hash] of index?.hashes ?? []) checkFile(path, (data) => integrityOf(data) === hash);
  } else {
    const { readArchive } = await import("./archive.ts");
    const locate = locator(tree);
    for (const placement of tree.placements) {
      const origin = await lockedOrigin(session, source, tree.locked, placement.artifact);
      const { files } = await readArchive(await obtainArchive(session, placement.artifact, origin), origin.label);
      for (const [path, file] of files) {
        const placed = locate(placement, path);
        if (placed) checkFile(placed, (data) => data.equals(file.data));
      }
    }
  }
  return [...damage, ...[...unchecked].map((path): Damage => ({ path, problem: "added" }))];
}

/** Copies what somebody wrote into a tree to where neither a repair nor `pi prune` touches it, and returns that folder. */
export function saveEdits(agentDir: string, treeDir: string, paths: string[]): string | undefined {
  const edited = paths.filter(
    (path) => fs.existsSync(join(treeDir, path)) && fs.lstatSync(join(treeDir, path)).isFile(),
  );
  if (edited.length === 0) return undefined;
  fs.mkdirSync(statePath(agentDir, "saved"), { recursive: true });
  const saved = fs.mkdtempSync(statePath(agentDir, "saved", `${new Date().toISOString().slice(0, 10)}-`));
  for (const path of edited) {
    fs.mkdirSync(dirname(join(saved, path)), { recursive: true });
    fs.copyFileSync(join(treeDir, path), join(saved, path));
  }
  return saved;
}
