import { lstatSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, sep } from "node:path";

/** Each takes a mount, and every command waits for all of them. */
const MAX_MOUNTS = 100;

type Inodes = Map<string, { links: bigint; paths: string[] }>;

async function noteLinkedFiles(dir: string, inodes: Inodes): Promise<void> {
  // A folder that this user cannot list is passed over.
  for (const child of await readdir(dir, { withFileTypes: true }).catch(() => [])) {
    const path = join(dir, child.name);
    // A local clone shares its objects with the original. Git only adds and deletes them, and must be able to.
    if (child.isDirectory() && !path.endsWith(`${sep}.git${sep}objects`)) await noteLinkedFiles(path, inodes);
    const stats = child.isFile() ? lstatSync(path, { bigint: true, throwIfNoEntry: false }) : undefined;
    if (!stats || stats.nlink === 1n) continue;
    const key = `${stats.dev}:${stats.ino}`;
    const inode = inodes.get(key) ?? { links: stats.nlink, paths: [] };
    inode.paths.push(path);
    inodes.set(key, inode);
  }
}

/** Replaces the deepest paths by their folders, until few enough are left. */
function gather(files: string[]): string[] {
  let paths = files;
  while (paths.length > MAX_MOUNTS) {
    const depth = paths.reduce((deepest, path) => Math.max(deepest, path.split(sep).length), 0);
    paths = [...new Set(paths.map((path) => (path.split(sep).length === depth ? dirname(path) : path)))];
  }
  return paths;
}

/**
 * The files in `folders` that have another name outside them, as pnpm's and uv's have in their stores. Writing to
 * one would change both. A sandbox cannot make a new such link, so one search serves a session.
 */
export async function findSharedFiles(folders: string[]): Promise<string[]> {
  const inodes: Inodes = new Map();
  for (const folder of folders) await noteLinkedFiles(folder, inodes);
  return gather([...inodes.values()].flatMap(({ links, paths }) => (paths.length < links ? paths : [])));
}
