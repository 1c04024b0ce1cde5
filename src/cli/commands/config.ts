import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { withExamples } from "../help.ts";
import { currentPlace, type ScopeOptions, withScopeOptions } from "../packages/scopes.ts";

async function configure(options: ScopeOptions): Promise<void> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) {
    throw new PierError("NEEDS_TERMINAL", "`pi config` needs a terminal", {
      hint: "in a script, use `pi list`, `pi enable` and `pi disable`",
    });
  }
  const { runConfig } = await import("../terminal/packages/standalone.ts");
  await runConfig(currentPlace(), options);
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command, "start with the project's settings as the ones to change"), [
    "pi config      # switch, install, update and roll back packages",
    "pi config -l   # for this project only",
  ]).action(configure);
}
