import type { Diagnostic } from "../../../base/diagnostics.ts";
import { shortenPath } from "../../../base/paths.ts";
import { readSettingsFile } from "../../../base/settings/file.ts";
import { type Place, topLevelResources } from "../../../loader/discover/top-level.ts";
import { settingsPathOf } from "../../../registry/scope.ts";
import type { Scope } from "../../../registry/types.ts";
import { describePackages, type PackageReport, type ResourceReport } from "../../packages/report.ts";
import { packageListsOf, scopesInForce } from "../../packages/scopes.ts";
import type { LoadRecords } from "./last-load.ts";

/** A package, or the resources of a scope that belong to none. Those have absolute paths. */
export interface Listed extends Pick<PackageReport, "health" | "resources" | "problems"> {
  key: string;
  name: string;
  scope: Scope;
  /** Absent for a scope's own resources. */
  source?: string;
  version?: string;
  loadMs?: number;
}

export interface Catalogue {
  items: Listed[];
  scopes: Scope[];
  notes: Diagnostic[];
}

function listPackage(report: PackageReport, scope: Scope, loads: LoadRecords): Listed {
  const load = report.health === "ok" ? loads[report.path ?? ""] : undefined;
  const failure: Diagnostic[] = load?.error ? [{ type: "error", message: String(load.error) }] : [];
  return {
    ...report,
    key: `${scope.name} ${report.name} ${report.type}`,
    scope,
    version: report.commit?.slice(0, 7) ?? report.version ?? undefined,
    loadMs: Number(load?.ms) || undefined,
    health: failure.length > 0 ? "broken" : report.health,
    problems: [...failure, ...report.problems],
  };
}

function listOwnResources(place: Place, scope: Scope): Listed[] {
  const { resources, diagnostics } = topLevelResources(scope.name, {
    ...place,
    settings: readSettingsFile(settingsPathOf(scope)),
  });
  if (resources.length === 0) return [];
  const health = resources.some(({ enabled }) => enabled) ? "ok" : "disabled";
  return [
    { key: scope.dir, name: `Files in ${shortenPath(scope.dir)}`, scope, health, resources, problems: diagnostics },
  ];
}

/** Everything that can be switched, as settings and the store have it now. */
export function readCatalogue(place: Place, approve: boolean | undefined, loads: LoadRecords): Catalogue {
  const { scopes, skipped } = scopesInForce({ approve }, place);
  const { packages, diagnostics } = describePackages(place.agentDir, packageListsOf(scopes));
  const items = scopes.flatMap((scope) => [
    ...packages.filter((report) => report.scope === scope.name).map((report) => listPackage(report, scope, loads)),
    ...listOwnResources(place, scope),
  ]);
  return { items, scopes, notes: [...skipped, ...diagnostics] };
}

export function isOn({ resources }: { resources: ResourceReport[] }): boolean {
  return resources.some(({ enabled }) => enabled);
}
