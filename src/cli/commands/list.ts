import type { Command } from "commander";
import { getAgentDir } from "../../base/paths.ts";
import { describeVersion } from "../../registry/lock/types.ts";
import { withExamples } from "../help.ts";
import { print, printDiagnostics, printJson, printTable, type Style, styled } from "../output.ts";
import { countResources } from "../packages/count.ts";
import { describePackages, type PackageReport } from "../packages/report.ts";
import { packageListsOf, type ScopeOptions, scopesInForce, withScopeOptions } from "../packages/scopes.ts";

const HEALTH_STYLES: Record<PackageReport["health"], Style> = {
  ok: "green",
  disabled: "dim",
  broken: "red",
  missing: "yellow",
};

function printPackages(packages: PackageReport[]): void {
  const rows = packages.map(({ source, version, commit, scope, health, resources }) => [
    source,
    describeVersion({ version: version ?? undefined, commit: commit ?? undefined }) || "-",
    scope,
    styled(HEALTH_STYLES[health], health),
    countResources(resources) || "-",
  ]);
  printTable(["Package", "Version", "Scope", "Health", "Resources"], rows);
  printDiagnostics(packages.flatMap(({ problems }) => problems).map((problem) => ({ ...problem, type: "warning" })));
}

function list(options: ScopeOptions & { json?: boolean }): void {
  const { scopes, skipped } = scopesInForce(options);
  const { packages, diagnostics } = describePackages(getAgentDir(), packageListsOf(scopes));
  printDiagnostics([...skipped, ...diagnostics]);
  if (options.json) printJson(packages);
  else if (packages.length > 0) printPackages(packages);
  else print("No packages are installed. `pi search` finds some, and `pi install` adds them.");
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command, "list only the project's packages"), [
    "pi list",
    "pi list --json   # with every resource and path",
  ])
    .option("--json", "print JSON")
    .action(list);
}
