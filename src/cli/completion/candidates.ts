import type { Command } from "commander";
import { defineAgentOptions } from "../agent/options.ts";
import { addCommand, COMMANDS, findCommand } from "../command-table.ts";
import { createProgram, firstWord } from "../program.ts";

export interface Candidate {
  word: string;
  description: string;
}

/** The commands whose argument is a package that is installed. */
const TAKE_INSTALLED = new Set(["remove", "update", "diff", "rollback", "enable", "disable"]);

async function commandFor(typed: string[]): Promise<Command> {
  const program = createProgram();
  const info = findCommand(firstWord(typed));
  if (!info) return defineAgentOptions(program).option("-v, --version", "print the version");
  const command = await addCommand(program, info);
  if (info.name === "dev") return defineAgentOptions(command);
  return command.commands.find((sub) => typed.includes(sub.name())) ?? command;
}

const described = (words: readonly string[], description = ""): Candidate[] =>
  words.map((word) => ({ word, description }));

async function allCandidates(typed: string[], current: string): Promise<Candidate[]> {
  const command = await commandFor(typed);
  const help = command.createHelp();
  const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  const awaitingValue = options.find(
    (option) => option.required && [option.long, option.short].includes(typed.at(-1) ?? ""),
  );
  if (awaitingValue) return described(awaitingValue.argChoices ?? []);
  if (current.startsWith("-"))
    return options.flatMap(({ long, description }) => described(long ? [long] : [], description));
  if (!firstWord(typed)) return COMMANDS.map(({ name, summary }) => ({ word: name, description: summary }));
  if (command.commands.length > 0) return command.commands.flatMap((sub) => described([sub.name()], sub.description()));
  if (TAKE_INSTALLED.has(command.name())) return described((await import("./sources.ts")).configuredSources());
  const position = typed.slice(typed.indexOf(command.name()) + 1).filter((word) => !word.startsWith("-")).length;
  return described(command.registeredArguments[position]?.argChoices ?? []);
}

/** What could stand in place of the last of `words`. With none, the shell offers file names. */
export async function completeWords(words: string[]): Promise<Candidate[]> {
  const current = words.at(-1) ?? "";
  return (await allCandidates(words.slice(0, -1), current)).filter(({ word }) => word.startsWith(current));
}
