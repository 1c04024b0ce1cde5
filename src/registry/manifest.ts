import { join } from "node:path";
import { statIfPresent } from "../base/files.ts";
import { readJsoncObject } from "../base/jsonc.ts";

type Ranges = Record<string, string>;

/** The fields of a `package.json` that installing reads. */
export interface Manifest {
  name?: string;
  version?: string;
  dependencies?: Ranges;
  optionalDependencies?: Ranges;
  peerDependencies?: Ranges;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
  bundleDependencies?: string[] | boolean;
  bundledDependencies?: string[] | boolean;
  engines?: Ranges;
  os?: string | string[];
  cpu?: string | string[];
  libc?: string | string[];
  bin?: string | Record<string, string>;
  scripts?: Record<string, string>;
  gypfile?: boolean;
  workspaces?: unknown;
  overrides?: unknown;
  /** How a registry says that the tarball holds an `npm-shrinkwrap.json`. */
  _hasShrinkwrap?: boolean;
}

/** Empty when `dir` has no `package.json`, or is a file. */
export function readManifest(dir: string): Manifest {
  const path = join(dir, "package.json");
  return statIfPresent(path)?.isFile() ? (readJsoncObject(path) as Manifest) : {};
}

/** The name and version, where they are text. */
export function nameAndVersion({ name, version }: Manifest): Pick<Manifest, "name" | "version"> {
  return { ...(typeof name === "string" && { name }), ...(typeof version === "string" && { version }) };
}
