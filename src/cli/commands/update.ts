import { type Command, Option } from "commander";
import { PierError } from "../../base/errors.ts";
import { updatePackages } from "../../registry/operations/update.ts";
import { withExamples } from "../help.ts";
import { print, printDiagnostics } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { printOutcome } from "../packages/print-outcome.ts";
import { type ScopeOptions, scopesInForce, withScopeOptions } from "../packages/scopes.ts";

interface Options extends ScopeOptions {
  dryRun?: boolean;
  extension?: string;
  self?: boolean;
  models?: boolean;
}

async function update(named: string[], options: Options): Promise<void> {
  if (options.self || options.models || named.some((name) => name === "self" || name === "pi")) {
    throw new PierError("UNSUPPORTED_OPTION", "`pi update` updates packages, not Pier or its model catalogue", {
      hint: "update Pier in the way that you installed it",
    });
  }
  const { dryRun, extension } = options;
  const names = extension ? [...named, extension] : named;
  const { scopes, skipped } = scopesInForce(options);
  printDiagnostics(skipped);
  const outcome = await runOperation(options, (context) => updatePackages(context, scopes, { names, dryRun }));
  printOutcome(outcome, dryRun ? { updated: "Would update", installed: "Would install" } : {});
  if (outcome.packages.length + outcome.failures.length === 0) print("No packages to update.");
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), [
    "pi update                     # every package, within what settings allow",
    "pi update pi-mcp-adapter",
    "pi update npm:kit@2           # move a pin",
    "pi update --dry-run",
  ])
    .argument("[packages...]", "sources or names")
    .option("--dry-run", "show what would change, and change nothing")
    .option("--extensions", "Pi's way to say every package")
    .addOption(new Option("--all").hideHelp())
    .addOption(new Option("--extension <package>").hideHelp())
    .addOption(new Option("--self").hideHelp())
    .addOption(new Option("--models").hideHelp())
    .action(update);
}
