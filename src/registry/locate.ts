import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Diagnostic } from "../base/diagnostics.ts";
import { errorMessage, PierError } from "../base/errors.ts";
import { statIfPresent } from "../base/files.ts";
import { getPackageDir } from "../base/paths.ts";
import { type PackageSource, RESOURCE_KINDS } from "../base/settings/types.ts";
import type { Digest } from "./digest.ts";
import { withCachedDigests } from "./digest-cache.ts";
import type { LockedPackage } from "./lock/types.ts";
import { nameAndVersion, readManifest } from "./manifest.ts";
import { projectScope, settingsPathOf, userScope } from "./scope.ts";
import { type BuiltinSource, isStored, type LocalSource } from "./source.ts";
import {
  type Declaration,
  isDelta,
  lockedFor,
  readState,
  type ScopeState,
  unlockedState,
  withFilters,
} from "./state.ts";
import { listFolder } from "./store/in-use.ts";
import { treeOf } from "./store/paths.ts";
import type { InstalledPackage, Scope } from "./types.ts";

/** The `packages` lists of the settings in force. Leave `project` out unless it is trusted. */
export interface PackageLists {
  user: PackageSource[];
  project?: { root: string; packages: PackageSource[] };
}

export type ScopeList = [Scope, PackageSource[]];

export interface MissingPackage extends Declaration {
  /** What the lock pins, if it has an answer. */
  locked?: LockedPackage;
  /** Why installing would not help, if that is known. */
  problem?: unknown;
}

export interface LocatedPackages {
  /** The project's first, each in the order of its settings. */
  packages: InstalledPackage[];
  missing: MissingPackage[];
  /** Entries that are no source at all. */
  diagnostics: Diagnostic[];
}

export function rootInPlace(source: LocalSource | BuiltinSource): string {
  const root = source.type === "local" ? source.path : join(getPackageDir(), "packages", source.name);
  if (statIfPresent(root)) return root;
  if (source.type === "local") {
    throw new PierError("SOURCE_NOT_FOUND", `${root} does not exist`, { hint: "check the path" });
  }
  throw new PierError("SOURCE_NOT_FOUND", `Pier has no built-in package named ${source.name}`, {
    hint: `it has: ${listFolder(join(getPackageDir(), "packages")).join(", ")}`,
  });
}

function describeInPlace(root: string): Pick<InstalledPackage, "name" | "version"> {
  try {
    return nameAndVersion(readManifest(root));
  } catch {
    // Discovery reports a manifest that does not parse, with its line.
    return {};
  }
}

/** Where a declared package's files belong. Throws if it loads in place and is not there. */
export function placeOf(
  agentDir: string,
  declaration: Declaration,
  locked?: LockedPackage,
  digestOf?: Digest,
): InstalledPackage {
  const { source, parsed, identity, scope, entry, delta } = declaration;
  const declared = { source, parsed, identity, scope, entry, ...(delta && { delta }) };
  if (!isStored(parsed)) {
    const root = rootInPlace(parsed);
    return { ...declared, root, ...describeInPlace(root) };
  }
  if (!locked) throw new Error(`${source} has to be locked before it has a place`);
  const { root, dir } = treeOf(agentDir, parsed, locked, digestOf);
  const { name, version, commit, marketplaceEntry } = locked;
  return { ...declared, root, tree: dir, name, version, commit, marketplaceEntry };
}

export function scopesOf(agentDir: string, { user, project }: PackageLists): ScopeList[] {
  const personal: ScopeList = [userScope(agentDir), user];
  return project ? [[projectScope(project.root), project.packages], personal] : [personal];
}

/** A delta with no personal package under it loads what it switches on, which may be nothing. */
function switchesAnythingOn({ entry }: Declaration): boolean {
  return RESOURCE_KINDS.some((kind) => withFilters(entry)[kind]?.some((pattern) => !/^[!-]/.test(pattern)));
}

/** A project's entry replaces the user's for the same package, unless it is a delta, which is attached to it. */
export function declarationsInForce(states: ScopeState[]): Declaration[] {
  const chosen = new Map<string, Declaration>();
  for (const declaration of states.flatMap((state) => [...state.declared.values()])) {
    const earlier = chosen.get(declaration.identity);
    if (earlier && !isDelta(earlier)) continue;
    chosen.delete(declaration.identity);
    chosen.set(declaration.identity, earlier ? { ...declaration, delta: withFilters(earlier.entry) } : declaration);
  }
  return [...chosen.values()].filter((declaration) => !isDelta(declaration) || switchesAnythingOn(declaration));
}

function locateAll(agentDir: string, lists: PackageLists, digestOf: Digest): LocatedPackages {
  const lockProblems = new Map<string, unknown>();
  const states = scopesOf(agentDir, lists).map(([scope, entries]) => {
    try {
      return entries.length > 0 ? readState(scope, entries) : unlockedState(scope, entries);
    } catch (error) {
      lockProblems.set(scope.name, error);
      return unlockedState(scope, entries);
    }
  });
  const diagnostics = states.flatMap(({ scope, invalid }) =>
    invalid.map(
      ({ error }): Diagnostic => ({
        type: "error",
        message: errorMessage(error),
        path: settingsPathOf(scope),
        hint: error.hint,
      }),
    ),
  );
  const located: LocatedPackages = { packages: [], missing: [], diagnostics };
  for (const declaration of declarationsInForce(states)) {
    const locked = lockedFor(states.find(({ scope }) => scope.name === declaration.scope) as ScopeState, declaration);
    try {
      const found =
        isStored(declaration.parsed) && !locked ? undefined : placeOf(agentDir, declaration, locked, digestOf);
      if (found && existsSync(found.root)) located.packages.push(found);
      else located.missing.push({ ...declaration, locked, problem: lockProblems.get(declaration.scope) });
    } catch (problem) {
      located.missing.push({ ...declaration, problem });
    }
  }
  return located;
}

/** Finds what settings declare, from the locks and the store alone. It installs nothing. */
export function locatePackages(agentDir: string, lists: PackageLists): LocatedPackages {
  return withCachedDigests(agentDir, (digestOf) => locateAll(agentDir, lists, digestOf));
}
