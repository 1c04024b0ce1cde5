import type { Command } from "commander";
import { PierError } from "../../base/errors.ts";
import { PIER_VERSION } from "../../base/version.ts";
import { firstWord } from "../program.ts";
import { type AgentOptions, defineAgentOptions, readAgentOptions } from "./options.ts";
import { refuseMistypedCommand } from "./typos.ts";

/** Commander drops `--` in some places and keeps it in others, so what follows it is set aside first. */
function parse(program: Command, args: string[]): AgentOptions {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const { operands, unknown } = program.parseOptions(args.slice(0, end));
  return readAgentOptions(program, [...operands, ...unknown], args.slice(end + 1));
}

/** `pi` without a command: chooses a front end and runs the agent in it. */
export async function runAgentCommand(program: Command, args: string[]): Promise<void> {
  defineAgentOptions(program.version(PIER_VERSION, "-v, --version", "print the version"));
  const options = parse(program.helpOption(false).option("-h, --help", "show this help"), args);
  if (options.provider && !options.model) {
    throw new PierError("PROVIDER_WITHOUT_MODEL", "--provider needs --model", { hint: "add --model <name>" });
  }
  if (options.help || args.join() === "help") return (await import("./queries.ts")).printHelp(program, options);
  if (options.listModels) return (await import("./queries.ts")).printModels(options);
  if (options.export) return (await import("./export.ts")).exportSession(options.export, options.words[0]);
  if (!options.print && !options.mode && firstWord(args) === options.words[0]) {
    refuseMistypedCommand(options.words);
  }
  const isInteractive =
    !options.print && (options.mode ?? "text") === "text" && process.stdin.isTTY && process.stdout.isTTY;
  if (isInteractive) return (await import("../terminal/run.ts")).runTerminal(options);
  if (options.resume) {
    throw new PierError("NEEDS_TERMINAL", "--resume needs a terminal to show its list", {
      hint: "use --continue for the latest session, or --session <path|id>",
    });
  }
  if (options.mode === "rpc") return (await import("../rpc/run.ts")).runRpc(options);
  return (await import("./print.ts")).runPrint(options);
}
