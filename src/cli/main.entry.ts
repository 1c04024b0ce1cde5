import { formatError } from "../base/errors.ts";
import { addCommand, findCommand } from "./command-table.ts";
import { createProgram, expandShortFlags, firstWord } from "./program.ts";

async function run(args: string[]): Promise<void> {
  const program = createProgram();
  const command = findCommand(firstWord(args));
  if (!command) return (await import("./agent/run.ts")).runAgentCommand(program, args);
  await addCommand(program, command);
  await program.parseAsync(args, { from: "user" });
}

export async function main(args: string[]): Promise<void> {
  process.title = "pi";
  process.env.AI_AGENT = "pi";
  process.env.PI_CODING_AGENT = "true";
  try {
    await run(expandShortFlags(args));
  } catch (error) {
    process.stderr.write(`${formatError(error)}\n`, () => process.exit(1));
  }
}
