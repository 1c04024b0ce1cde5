import type { Command } from "commander";
import { removePackages } from "../../registry/operations/remove.ts";
import { withExamples } from "../help.ts";
import { runOperation } from "../packages/context.ts";
import { printOutcome } from "../packages/print-outcome.ts";
import { type ScopeOptions, targetScope, withScopeOptions } from "../packages/scopes.ts";

async function remove(names: string[], options: ScopeOptions): Promise<void> {
  printOutcome(await runOperation(options, (context) => removePackages(context, targetScope(options), names)));
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), [
    "pi remove npm:pi-aliases",
    "pi remove pi-aliases   # by name",
    "pi remove -l ./my-package",
  ])
    .argument("<packages...>", "sources or names")
    .action(remove);
}
