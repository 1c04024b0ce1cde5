import type { JsonObject } from "../../base/jsonc.ts";

/** A `package.json`, from the top of the package's archive, and the keys that lead to a value in it. */
export type ManifestField = [file: string, ...keys: string[]];

/** Exact bytes: a tarball by its `integrity`, or a repository by its `commit`. */
export interface Artifact {
  name?: string;
  version?: string;
  integrity?: string;
  commit?: string;
  /** Where the address of a dependency's repository or tarball is written. It may hold a secret or a local path. */
  declaredAt?: ManifestField;
  /** The repository of a plugin that its marketplace does not hold. A local one is relative to the marketplace. */
  repository?: string;
  /** Where the package is within a repository. */
  subfolder?: string;
}

export interface LockedDependency extends Artifact {
  optional?: true;
  /** An optional dependency is installed only on these platforms. */
  os?: string[];
  cpu?: string[];
  libc?: string[];
}

export interface LockedPackage extends Artifact {
  /** The version, range, tag or ref in settings that this answers. */
  request?: string;
  allowScripts?: true;
  marketplaceEntry?: JsonObject;
  /** By folder, from the top of the package's archive, such as `node_modules/a/node_modules/b`. */
  dependencies?: Record<string, LockedDependency>;
  /** The dependencies that are elsewhere in the tree already: the same kind of folder, and the one that it links to. */
  links?: Record<string, string>;
}

/** By `lockKey`. */
export type LockedPackages = Record<string, LockedPackage>;

export interface Lock {
  packages: LockedPackages;
  /** Present while a commit is under way: `packages` as they are once settings have this digest. */
  pending?: { settings: string; packages: LockedPackages };
}

/** A version, a commit or both, for people. */
export function describeVersion({ version, commit }: Artifact): string {
  const shortCommit = commit?.slice(0, 7);
  return version && shortCommit ? `${version} (${shortCommit})` : (version ?? shortCommit ?? "");
}
