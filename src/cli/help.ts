import type { Command } from "commander";

/** Adds examples to a command's `--help`. Each is a whole command line, and may end in a `# comment`. */
export function withExamples(command: Command, examples: string[]): Command {
  return command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);
}
