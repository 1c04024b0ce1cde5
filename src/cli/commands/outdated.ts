import type { Command } from "commander";
import { findOutdated } from "../../registry/operations/outdated.ts";
import { withExamples } from "../help.ts";
import { print, printDiagnostics, printJson, printTable, styled } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { printFailures } from "../packages/print-outcome.ts";
import { type ScopeOptions, scopesInForce, withScopeOptions } from "../packages/scopes.ts";

async function outdated(options: ScopeOptions & { json?: boolean }): Promise<void> {
  const { scopes, skipped } = scopesInForce(options);
  printDiagnostics(skipped);
  const { packages, failures } = await runOperation(options, (context) => findOutdated(context, scopes));
  const rows = packages.map(({ source, scope, current, wanted, latest, pinned }) => [
    source,
    scope,
    current ?? "-",
    wanted === current ? wanted : styled("green", wanted),
    pinned ? styled("yellow", `${latest} (pinned)`) : latest,
  ]);
  if (options.json) printJson(packages);
  else if (rows.length > 0) printTable(["Package", "Scope", "Current", "Wanted", "Latest"], rows);
  else if (failures.length === 0) print("Every package is up to date.");
  printFailures(failures);
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), ["pi outdated", "pi outdated --json"])
    .option("--json", "print JSON")
    .action(outdated);
}
