import { existsSync } from "node:fs";
import { type Session, warn } from "../session.ts";
import type { StoredSource } from "../source.ts";
import { shortName } from "../state.ts";
import type { TreeIndex } from "./build-tree.ts";
import { type Damage, findDamage, saveEdits, suspectFiles } from "./damage.ts";
import { discard, publish, readIndex } from "./files.ts";
import type { Tree } from "./paths.ts";

/** A stored tree's index, and whether the names, sizes and times of its files are still as it says. */
export function checkTree(session: Session, tree: Tree): Promise<{ index?: TreeIndex; isUntouched: boolean }> {
  return session.once(`check ${tree.id}`, async () => {
    const index = readIndex<TreeIndex>(tree.dir);
    return { index, isUntouched: index !== undefined && (await suspectFiles(tree.dir, index)).length === 0 };
  });
}

function save(session: Session, source: StoredSource, tree: Tree, damage: Damage[]): void {
  const paths = damage.map(({ path }) => path);
  const saved = saveEdits(session.agentDir, tree.dir, paths);
  if (saved) warn(session, `installed files of ${shortName(source)} had been changed; your copies are now in ${saved}`);
}

/** For a tree that is about to fall out of use. */
export async function rescueEdits(session: Session, source: StoredSource, tree: Tree): Promise<void> {
  if (!existsSync(tree.dir) || (await checkTree(session, tree)).isUntouched) return;
  save(session, source, tree, await findDamage(session, source, tree));
}

/** Builds a tree, in place of a damaged one if there is one. The old one stays until the new one is whole. */
export async function replaceTree(
  session: Session,
  source: StoredSource,
  tree: Tree,
  damage: Damage[],
): Promise<TreeIndex> {
  const { buildTree } = await import("./build-tree.ts");
  const { built, index } = await buildTree(session, source, tree);
  if (damage.length > 0) {
    save(session, source, tree, damage);
    discard(tree.dir, session.staging);
  }
  publish(built, tree.dir, index);
  return index;
}

/** Makes sure that the store holds this tree, unchanged. */
export function ensureTree(session: Session, source: StoredSource, tree: Tree): Promise<TreeIndex> {
  return session.once(`tree ${tree.id}`, async () => {
    if (!existsSync(tree.dir)) return replaceTree(session, source, tree, []);
    const { index, isUntouched } = await checkTree(session, tree);
    const damage = isUntouched ? [] : await findDamage(session, source, tree);
    return index && damage.length === 0 ? index : replaceTree(session, source, tree, damage);
  });
}
