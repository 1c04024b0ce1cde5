import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, parse, sep } from "node:path";

const MAX_LINKS = 40;

/** Where a path's content is kept. That is the path itself, except in a rehearsal. */
export type Locate = (path: string) => string;

export function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    // A path that cannot be examined cannot be followed either.
    return undefined;
  }
}

/** Follows an absolute path as the system would, whether or not its end exists, and names the links on the way. */
export function traceLinks(path: string, locate: Locate = (same) => same): { real: string; links: string[] } {
  const links: string[] = [];
  let real = parse(path).root;
  const pending = path.slice(real.length).split(sep);
  for (let name = pending.shift(); name !== undefined; name = pending.shift()) {
    const next = name === ".." ? dirname(real) : join(real, name);
    const target = linkTarget(locate(next));
    if (target === undefined) {
      real = next;
      continue;
    }
    if (links.push(next) > MAX_LINKS) throw new Error(`${path} leads into a loop of links`);
    const { root } = parse(target);
    if (isAbsolute(target)) real = root;
    pending.unshift(...target.slice(root.length).split(sep));
  }
  return { real, links };
}
