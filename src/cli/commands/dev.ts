import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { resolvePath } from "../../base/paths.ts";
import { linkEditorTypes } from "../authoring/editor-types.ts";
import { withExamples } from "../help.ts";
import { createProgram } from "../program.ts";

export function define(command: Command): void {
  withExamples(command, [
    "pi dev",
    "pi dev ./my-tool --model sonnet",
    "pi dev . --no-extensions   # without your other extensions",
  ])
    .usage("[path] [the agent's options]")
    .argument("[path]", "a package, an extension or a skill; by default the current folder")
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => {
      const hasPath = command.args[0]?.startsWith("-") === false;
      const [path = ".", ...agentArgs] = hasPath ? command.args : [".", ...command.args];
      const target = resolvePath(path);
      if (!statIfPresent(target)) {
        throw new PierError("NOT_FOUND", `${path} does not exist`, { hint: "`pi new` creates a package" });
      }
      linkEditorTypes(target);
      const { runAgentCommand } = await import("../agent/run.ts");
      await runAgentCommand(createProgram(), ["--extension", target, ...agentArgs]);
    });
}
