import { chmodSync, lstatSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ancestors, statIfPresent } from "pier-agent";
import { linkTarget } from "./links.ts";

/*
 * A mount can protect neither a link nor a path where nothing is yet, and without a sandbox there are no mounts.
 * Such paths are noted before a command and put back after it. What the command left is renamed, never deleted,
 * since it could be an edit that the user made meanwhile.
 */

interface State {
  link?: string;
  content?: string;
  mode?: number;
  exists?: boolean;
}

/** Of a folder on the way, it matters only that it has not become a link. */
function observe(path: string, isOnTheWay: boolean): State {
  const link = linkTarget(path);
  if (link !== undefined || isOnTheWay) return { link };
  const stats = statIfPresent(path);
  return stats?.isFile()
    ? { content: readFileSync(path, "latin1"), mode: stats.mode }
    : { exists: stats !== undefined };
}

/** The mode of a real folder that its owner can work in. */
function openMode(path: string): number | undefined {
  const stats = linkTarget(path) === undefined ? statIfPresent(path) : undefined;
  return stats?.isDirectory() && (stats.mode & 0o700) === 0o700 ? stats.mode : undefined;
}

/** A command that locked a folder would otherwise keep its change from being found, or undone. */
function reopen(path: string, mode: number | undefined): void {
  const isFolder = linkTarget(path) === undefined && statIfPresent(path)?.isDirectory();
  if (mode !== undefined && isFolder && openMode(path) === undefined) chmodSync(path, mode);
}

function putBack(path: string, { link, content, mode }: State): void {
  const isThere = statIfPresent(dirname(path))?.isDirectory() && lstatSync(path, { throwIfNoEntry: false });
  if (isThere) renameSync(path, `${path}.refused-${Math.random().toString(36).slice(2, 10)}`);
  if (link === undefined && content === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  if (link !== undefined) symlinkSync(link, path);
  else writeFileSync(path, content ?? "", { encoding: "latin1", mode });
}

/**
 * Notes the state of the paths, whose folders must be real. The function returned undoes any change and names what
 * it put back. A path that `list` gives only the second time counts as one that did not exist.
 */
export function watchPaths(list: () => string[]): () => string[] {
  const paths = new Set(list());
  const outerFirst = [...new Set([...paths].flatMap(ancestors))].sort((a, b) => a.length - b.length);
  const before = outerFirst.map((path) => ({ path, state: observe(path, !paths.has(path)), mode: openMode(path) }));
  return () => {
    const restored: string[] = [];
    const restore = (path: string, state: State, isOnTheWay: boolean): void => {
      if (JSON.stringify(observe(path, isOnTheWay)) === JSON.stringify(state)) return;
      putBack(path, state);
      restored.push(path);
    };
    for (const { path, state, mode } of before) {
      restore(path, state, !paths.has(path));
      reopen(path, mode);
    }
    for (const path of list()) if (!paths.has(path)) restore(path, { exists: false }, false);
    return restored;
  };
}
