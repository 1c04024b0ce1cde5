import { existsSync } from "node:fs";
import { type Session, warn } from "../session.ts";
import type { StoredSource } from "../source.ts";
import { shortName } from "../state.ts";
import type { TreeIndex } from "./build-tree.ts";
import { type Damage, findDamage, saveEdits, suspectFiles } from "./damage.ts";
import { discard, publish, readIndex } from "./files.ts";
import type { Tree } from "./paths.ts";

/** What differs from the lock in a tree, if its files' sizes and times give any cause to look. */
async function findLikelyDamage(
  session: Session,
  source: StoredSource,
  tree: Tree,
  index?: TreeIndex,
): Promise<Damage[]> {
  return index && suspectFiles(tree.dir, index).length === 0 ? [] : findDamage(session, source, tree);
}

function save(session: Session, source: StoredSource, tree: Tree, damage: Damage[]): void {
  const paths = damage.map(({ path }) => path);
  const saved = saveEdits(session.agentDir, tree.dir, paths);
  if (saved) warn(session, `installed files of ${shortName(source)} had been changed; your copies are now in ${saved}`);
}

/** For a tree that is about to fall out of use. */
export async function rescueEdits(session: Session, source: StoredSource, tree: Tree): Promise<void> {
  if (!existsSync(tree.dir)) return;
  save(session, source, tree, await findLikelyDamage(session, source, tree, readIndex<TreeIndex>(tree.dir)));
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
    const index = readIndex<TreeIndex>(tree.dir);
    const damage = await findLikelyDamage(session, source, tree, index);
    return index && damage.length === 0 ? index : replaceTree(session, source, tree, damage);
  });
}
