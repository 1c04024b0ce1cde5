import type { Diagnostic } from "../../base/diagnostics.ts";
import type { ResourceKind } from "../../base/settings/types.ts";
import { posixRelative } from "../../loader/discover/folder.ts";
import { baseDirOf, packageResources } from "../../loader/discover/package.ts";
import { describeMissing } from "../../registry/installed.ts";
import { locatePackages, type MissingPackage, type PackageLists } from "../../registry/locate.ts";
import type { Source } from "../../registry/source.ts";
import { shortName } from "../../registry/state.ts";
import type { DeclaredPackage, InstalledPackage } from "../../registry/types.ts";

export interface ResourceReport {
  kind: ResourceKind;
  /** From the package's root. */
  path: string;
  enabled: boolean;
}

/** One element of `pi list --json`. */
export interface PackageReport {
  source: string;
  name: string;
  type: Source["type"];
  scope: DeclaredPackage["scope"];
  version: string | null;
  commit: string | null;
  /** Null while its files are not here. */
  path: string | null;
  /** `broken`: it names resources that it lacks. No code is run to find this out. */
  health: "ok" | "disabled" | "broken" | "missing";
  resources: ResourceReport[];
  problems: Diagnostic[];
}

function heading(
  { source, parsed, scope }: DeclaredPackage,
  pinned?: Pick<InstalledPackage, "name" | "version" | "commit">,
): Pick<PackageReport, "source" | "name" | "type" | "scope" | "version" | "commit"> {
  const { name = shortName(parsed), version = null, commit = null } = pinned ?? {};
  return { source, name, type: parsed.type, scope, version, commit };
}

export function reportInstalled(installed: InstalledPackage): PackageReport {
  const { resources, diagnostics: problems } = packageResources(installed);
  const baseDir = baseDirOf(installed.root);
  const isBroken = resources.length === 0 || problems.some(({ type }) => type === "error");
  return {
    ...heading(installed, installed),
    path: installed.root,
    health: isBroken ? "broken" : resources.some(({ enabled }) => enabled) ? "ok" : "disabled",
    resources: resources.map(({ kind, path, enabled }) => ({ kind, path: posixRelative(baseDir, path), enabled })),
    problems,
  };
}

function reportMissing(missing: MissingPackage): PackageReport {
  const problem = missing.problem ?? (missing.locked ? "the store lacks it" : "the lock has no entry for it");
  return {
    ...heading(missing, missing.locked),
    path: null,
    health: "missing",
    resources: [],
    problems: [describeMissing(missing, problem)],
  };
}

/** Every package in force, the project's first. Nothing is installed, compiled or run. */
export function describePackages(
  agentDir: string,
  lists: PackageLists,
): { packages: PackageReport[]; diagnostics: Diagnostic[] } {
  const { packages, missing, diagnostics } = locatePackages(agentDir, lists);
  const reports = [...packages.map(reportInstalled), ...missing.map(reportMissing)];
  return { packages: reports.sort((a, b) => Number(a.scope === "user") - Number(b.scope === "user")), diagnostics };
}
