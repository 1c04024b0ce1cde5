import type { Command } from "commander";
import { getAgentDir } from "../../base/paths.ts";
import { listHistory } from "../../registry/operations/rollback.ts";
import { withExamples } from "../help.ts";
import { print, printJson, printTable } from "../output.ts";
import { describeChange } from "../packages/print-outcome.ts";
import { type ScopeOptions, scopesWithHistory, withScopeOptions } from "../packages/scopes.ts";

function localTime(time: string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

function history(options: ScopeOptions & { json?: boolean }): void {
  const entries = listHistory(getAgentDir(), scopesWithHistory(options));
  const rows = entries.flatMap(({ time, command, packages, rolledBack }) =>
    packages.map((outcome, index) => [
      index === 0 ? localTime(time) : "",
      index === 0 ? `${command}${rolledBack ? " (undone)" : ""}` : "",
      outcome.scope,
      `${outcome.action} ${describeChange(outcome)}`,
    ]),
  );
  if (options.json) printJson(entries);
  else if (rows.length === 0) print("No package has been installed, updated or removed yet.");
  else printTable(["When", "Command", "Scope", "Change"], rows);
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), ["pi history", "pi history --json"])
    .option("--json", "print JSON")
    .action(history);
}
