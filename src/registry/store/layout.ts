import type { Placement, Tree } from "./paths.ts";

/**
 * Where a file of an artifact goes in the tree. Undefined for one outside the wanted subfolder, and for one that was
 * shipped where the lock puts a dependency.
 */
export function locator(tree: Tree): (placement: Placement, path: string) => string | undefined {
  const taken = new Set([...tree.placements.map(({ folder }) => folder), ...tree.links.map(([path]) => path)]);
  const modulesFolder = /(^|\/)node_modules$/;
  return ({ folder, only }, path) => {
    if (only && !path.startsWith(`${only}/`)) return undefined;
    const inner = only ? path.slice(only.length + 1) : path;
    const placed = `${folder}/${inner}`;
    if (!inner.includes("node_modules")) return placed;
    if (modulesFolder.test(inner)) return undefined;
    for (let end = placed.length; end > folder.length; end = placed.lastIndexOf("/", end - 1)) {
      if (taken.has(placed.slice(0, end))) return undefined;
    }
    return placed;
  };
}

/** The folder that holds a placement's `package.json`. */
export function packageFolder(tree: Tree, placement: Placement): string {
  return placement === tree.placements[0] ? tree.home : placement.folder;
}
