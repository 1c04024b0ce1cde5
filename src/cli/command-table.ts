import type { Command } from "commander";
import { loadEntry } from "../base/bundle.ts";

export interface CommandInfo {
  name: string;
  alias?: string;
  summary: string;
}

/** Enough to list and dispatch the commands. The rest of each is in `commands/<name>.ts`, loaded when it is run. */
export const COMMAND_GROUPS: Record<string, CommandInfo[]> = {
  Packages: [
    { name: "install", summary: "Install packages, or everything that settings declare" },
    { name: "remove", alias: "uninstall", summary: "Remove packages" },
    { name: "list", summary: "List installed packages" },
    { name: "outdated", summary: "Show packages that have a newer release" },
    { name: "update", summary: "Update one package or all" },
    { name: "diff", summary: "Show the source changes that an update would bring" },
    { name: "rollback", summary: "Undo the last install, update or removal" },
    { name: "history", summary: "List installs, updates and removals" },
    { name: "verify", summary: "Check installed files against the lock" },
    { name: "prune", summary: "Free the space that nothing uses" },
    { name: "enable", summary: "Switch on a package or one of its resources" },
    { name: "disable", summary: "Switch off a package or one of its resources" },
    { name: "config", summary: "Browse and switch packages in the terminal" },
  ],
  Finding: [
    { name: "search", summary: "Search the registry for packages" },
    { name: "info", summary: "Inspect a package without installing or running it" },
    { name: "registry", summary: "Run a team registry, or build a gallery" },
  ],
  Authoring: [
    { name: "new", summary: "Create an extension, skill, prompt, theme or package" },
    { name: "dev", summary: "Start the agent with a package, reloading on save" },
    { name: "check", summary: "Find the faults in a package" },
    { name: "test", summary: "Run a package's tests" },
    { name: "pack", summary: "Check a package and write its tarball" },
    { name: "publish", summary: "Check a package and publish it with npm" },
  ],
  "Set-up": [
    { name: "auth", summary: "Sign in to a model provider, sign out, or check" },
    { name: "trust", summary: "Review this project and decide whether it loads" },
    { name: "doctor", summary: "Check the whole set-up and suggest fixes" },
    { name: "completion", summary: "Print a completion script for bash, zsh or fish" },
  ],
};

export const COMMANDS: CommandInfo[] = Object.values(COMMAND_GROUPS).flat();

export function findCommand(word: string | undefined): CommandInfo | undefined {
  return word ? COMMANDS.find(({ name, alias }) => word === name || word === alias) : undefined;
}

/** Loads a command and adds it to `program`. */
export async function addCommand(program: Command, { name, alias, summary }: CommandInfo): Promise<Command> {
  const { define } = loadEntry<{ define(command: Command): void }>(`command-${name}`);
  const command = program.command(name).description(summary);
  if (alias) command.alias(alias);
  define(command);
  return command;
}
