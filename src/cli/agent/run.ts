import type { Command } from "commander";
import { PIER_VERSION } from "../../base/version.ts";
import { defineAgentOptions } from "./options.ts";

export async function runAgentCommand(program: Command, args: string[]): Promise<void> {
  defineAgentOptions(program.version(PIER_VERSION, "-v, --version")).parse(args, { from: "user" });
}
