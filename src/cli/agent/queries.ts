/* The options that load the extensions only to report on them. */
import { type Command, Option } from "commander";
import { plainLine } from "../../base/plain-text.ts";
import { COMMAND_GROUPS } from "../command-table.ts";
import { withExamples } from "../help.ts";
import { printDiagnostics } from "../output.ts";
import { listModels } from "./list-models.ts";
import { loadServices } from "./load-services.ts";
import type { AgentOptions } from "./options.ts";

function exitWhenWritten(): void {
  process.stderr.write("", () => process.exit());
}

export async function printModels(options: AgentOptions): Promise<void> {
  const services = await loadServices(process.cwd(), options);
  printDiagnostics(services.diagnostics);
  await listModels(services.modelRuntime, options.listModels === true ? undefined : options.listModels);
  exitWhenWritten();
}

export async function printHelp(program: Command, options: AgentOptions): Promise<void> {
  // Asking for help installs nothing.
  process.env.PI_OFFLINE = "1";
  const { resourceLoader } = await loadServices(process.cwd(), options);
  const taken = new Set(program.options.map(({ long }) => long));
  program.optionsGroup("From extensions:");
  for (const { name, type, description = "" } of resourceLoader
    .getExtensions()
    .extensions.flatMap(({ flags }) => [...flags.values()])) {
    if (taken.has(`--${name}`) || !/^\w[\w.:-]*$/.test(name)) continue;
    taken.add(`--${name}`);
    program.addOption(new Option(`--${name}${type === "string" ? " <value>" : ""}`, plainLine(description)));
  }
  for (const [group, commands] of Object.entries(COMMAND_GROUPS)) {
    for (const { name, summary } of commands) program.command(name).description(summary).helpGroup(`${group}:`);
  }
  withExamples(program, [
    "pi                                  # work with the agent in this folder",
    'git diff | pi -p "Review this"      # one answer, on stdout',
    "pi install npm:pi-mcp-adapter",
    "pi -e ./my-extension.ts -c          # try an extension in the latest session",
    "pi install --help                   # every command has its own help",
  ])
    .usage("[options] [@file...] [message...]\n       pi <command> [options]")
    .description("Pier: a small coding agent with a real package manager.")
    .helpCommand(false)
    .outputHelp();
  exitWhenWritten();
}
