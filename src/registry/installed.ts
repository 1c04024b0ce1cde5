import { basename } from "node:path";
import type { Diagnostic } from "../base/diagnostics.ts";
import { errorCode, errorMessage, PierError } from "../base/errors.ts";
import {
  type LocatedPackages,
  locatePackages,
  type MissingPackage,
  type PackageLists,
  placeOf,
  scopesOf,
} from "./locate.ts";
import { projectScope, scopeFlag } from "./scope.ts";
import { isStored } from "./source.ts";
import { declare, withFilters } from "./state.ts";
import { leaseTrees, rememberScope } from "./store/in-use.ts";
import type { InstalledPackage, PackageContext } from "./types.ts";

export { type LocatedPackages, locatePackages, type PackageLists };

export interface ResolvedPackages {
  packages: InstalledPackage[];
  diagnostics: Diagnostic[];
}

/** An error, since the package may hold a permission gate, unless its extensions are switched off anyway. */
export function describeMissing({ source, scope, entry }: MissingPackage, problem: unknown): Diagnostic {
  const { detail, hint } = problem instanceof PierError ? problem : ({} as Partial<PierError>);
  return {
    type: withFilters(entry).extensions?.length === 0 ? "warning" : "error",
    message: `${source} is not installed: ${errorMessage(problem)}`,
    ...(detail && { frame: detail }),
    hint: `${hint ?? "run `pi install`"}; or run \`pi remove${scopeFlag(scope)} ${source}\``,
  };
}

/** Keeps `pi prune` away from what this process is about to load. */
function protect(agentDir: string, packages: InstalledPackage[], projectRoot?: string): void {
  const stored = packages.filter(({ tree }) => tree);
  try {
    leaseTrees(
      agentDir,
      stored.map(({ tree = "" }) => basename(tree)),
    );
    if (projectRoot && stored.some(({ scope }) => scope === "project"))
      rememberScope(agentDir, projectScope(projectRoot));
  } catch (error) {
    // A store that is full or read-only still serves.
    if (!errorCode(error)) throw error;
  }
}

/** The packages to load. Those that the store lacks are installed first; otherwise this only reads the locks. */
export async function resolvePackages(context: PackageContext, lists: PackageLists): Promise<ResolvedPackages> {
  const { packages, missing, diagnostics } = locatePackages(context.agentDir, lists);
  for (const hopeless of missing) if (hopeless.problem) diagnostics.push(describeMissing(hopeless, hopeless.problem));
  const installable = missing.filter(({ problem }) => !problem);
  if (installable.length > 0) {
    const { installMissing } = await import("./operations/on-demand.ts");
    const scopes = scopesOf(context.agentDir, lists);
    const outcome = await installMissing(context, scopes, installable);
    const entries = scopes.flatMap(([, declared]) => declared);
    const rank = ({ scope, entry }: InstalledPackage): number =>
      scope === "project" ? entries.indexOf(entry) : entries.lastIndexOf(entry);
    packages.push(...outcome.packages);
    packages.sort((a, b) => rank(a) - rank(b));
    diagnostics.push(...outcome.diagnostics);
  }
  protect(context.agentDir, packages, lists.project?.root);
  return { packages, diagnostics };
}

/** A package for one run (`-e`), recorded nowhere. Throws if it cannot be had. */
export async function resolveTemporary(context: PackageContext, source: string): Promise<ResolvedPackages> {
  const declaration = declare(source, "temporary", context.cwd ?? process.cwd());
  if (!isStored(declaration.parsed)) return { packages: [placeOf(context.agentDir, declaration)], diagnostics: [] };
  const { installTemporary } = await import("./operations/on-demand.ts");
  const resolved = await installTemporary(context, declaration);
  protect(context.agentDir, resolved.packages);
  return resolved;
}
