import { basename, join, posix } from "node:path";
import { statePath } from "../../base/paths.ts";
import { type Digest, digest } from "../digest.ts";
import type { Artifact, LockedPackage } from "../lock/types.ts";
import type { StoredSource } from "../source.ts";
import { dependenciesHere } from "./platform.ts";

/** The version is in the path, so a Pier with another layout keeps a store of its own. */
export function storePath(agentDir: string, ...parts: string[]): string {
  return statePath(agentDir, "store", "v1", ...parts);
}

/** The folder name of an artifact's unpacked files. */
export function contentId({ commit, integrity = "" }: Artifact): string {
  if (commit) return `git-${commit}`;
  const [algorithm, hash = ""] = integrity.split("-");
  return `${algorithm}-${Buffer.from(hash, "base64").toString("hex").slice(0, 64)}`;
}

/** One artifact in a tree. Paths are relative to the tree, with forward slashes. */
export interface Placement {
  folder: string;
  artifact: Artifact;
  /** The part of the artifact that goes there, if not all of it. */
  only?: string;
  optional?: true;
}

/** A package with its dependencies, as laid out on this machine. */
export interface Tree {
  id: string;
  locked: LockedPackage;
  dir: string;
  /** The package's folder, relative to `dir`. */
  home: string;
  root: string;
  /** The package first, and each dependency before those inside it. */
  placements: Placement[];
  links: [path: string, target: string][];
  allowScripts: boolean;
}

/** A skill at a package's root may take its name from the folder, so the folder is named after the package. */
function topFolder(source: StoredSource, locked: LockedPackage): string {
  if (source.type === "plugin") return `source/${source.name}`;
  if (source.type === "git") return `source/${basename(source.path).replace(/^\.|[^\w.-]/g, "_")}`;
  return `node_modules/${locked.name ?? "package"}`;
}

/** Where a locked package is, or would be. A repository goes in whole, since a subfolder may import its siblings. */
export function treeOf(agentDir: string, source: StoredSource, locked: LockedPackage, digestOf: Digest = digest): Tree {
  const top = topFolder(source, locked);
  const home = locked.subfolder ? `${top}/${locked.subfolder}` : top;
  const dependencies = dependenciesHere(locked).map(([folder, artifact]) => ({
    folder: `${top}/${folder}`,
    artifact,
    only: artifact.subfolder,
    optional: artifact.optional,
  }));
  const placements: Placement[] = [{ folder: top, artifact: locked }, ...dependencies];
  const links = Object.entries(locked.links ?? {})
    .sort()
    .map(([folder, target]): [string, string] => [
      `${top}/${folder}`,
      posix.relative(posix.dirname(`/${folder}`), `/${target}`) || ".",
    ]);
  const allowScripts = locked.allowScripts === true;
  // What scripts build is particular to the platform and to Node's addon interface.
  const builtFor = allowScripts && [process.platform, process.arch, process.versions.modules];
  const parts = placements.map(({ folder, artifact, only }) => [folder, artifact.integrity ?? artifact.commit, only]);
  const id = digestOf(JSON.stringify([home, builtFor, parts, links]));
  const dir = storePath(agentDir, "trees", id);
  return { id, locked, dir, home, root: join(dir, home), placements, links, allowScripts };
}
