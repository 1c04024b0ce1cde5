import type { Command } from "commander";
import { plainLine } from "../../base/plain-text.ts";
import { type VerifiedPackage, verifyPackages } from "../../registry/operations/verify.ts";
import { withExamples } from "../help.ts";
import { note, print, printDiagnostics, printJson, styled } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { printFailures } from "../packages/print-outcome.ts";
import { type ScopeOptions, scopesInForce, withScopeOptions } from "../packages/scopes.ts";

const SHOWN_FILES = 20;

const isWhole = ({ state }: VerifiedPackage): boolean => state === "ok" || state === "repaired";

function printPackage(verified: VerifiedPackage): void {
  const { source, state, damage } = verified;
  print(styled(isWhole(verified) ? "green" : "red", state.padEnd(9)), source);
  for (const { path, problem } of damage.slice(0, SHOWN_FILES)) print(`  ${problem} ${plainLine(path)}`);
  if (damage.length > SHOWN_FILES) print(`  and ${damage.length - SHOWN_FILES} more`);
}

async function verify(options: ScopeOptions & { fix?: boolean; json?: boolean }): Promise<void> {
  const { scopes, skipped } = scopesInForce(options);
  const { packages, disagreements, warnings, failures } = await runOperation(options, (context) =>
    verifyPackages(context, scopes, options),
  );
  printDiagnostics([...skipped, ...warnings]);
  if (options.json) printJson(packages);
  else if (packages.length + disagreements.length + failures.length === 0) print("No stored packages to verify.");
  else packages.forEach(printPackage);
  printDiagnostics(disagreements.map((message) => ({ type: "error", message, hint: "run `pi install`" })));
  printFailures(failures);
  if (!packages.every(isWhole) && !options.fix)
    note("hint: `pi verify --fix` restores them, and saves a copy of your edits");
  if (!packages.every(isWhole) || disagreements.length > 0) process.exitCode = 1;
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), ["pi verify", "pi verify --fix"])
    .option("--fix", "restore what is damaged or missing")
    .option("--json", "print JSON")
    .action(verify);
}
