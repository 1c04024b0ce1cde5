import type { Command } from "commander";
import { rollBack } from "../../registry/operations/rollback.ts";
import { withExamples } from "../help.ts";
import { runOperation } from "../packages/context.ts";
import { printOutcome } from "../packages/print-outcome.ts";
import { type ScopeOptions, scopesWithHistory, withScopeOptions } from "../packages/scopes.ts";

async function rollback(name: string | undefined, options: ScopeOptions): Promise<void> {
  const outcome = await runOperation(options, (context) => rollBack(context, scopesWithHistory(options), name));
  printOutcome(outcome, { installed: "Restored", updated: "Rolled back", unchanged: "Already undone:" });
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), [
    "pi rollback        # repeat it to go further back",
    "pi rollback kit    # only the last change to this package",
  ])
    .argument("[package]", "a source or name")
    .action(rollback);
}
