import type { Command } from "commander";

export interface CommandInfo {
  name: string;
  alias?: string;
  summary: string;
  load(): Promise<{ define(command: Command): void }>;
}

/** Enough to list and dispatch the commands. The rest of each is loaded when it is run. */
export const COMMAND_GROUPS: Record<string, CommandInfo[]> = {
  Packages: [
    {
      name: "install",
      summary: "Install packages, or everything that settings declare",
      load: () => import("./commands/install.ts"),
    },
    { name: "remove", alias: "uninstall", summary: "Remove packages", load: () => import("./commands/remove.ts") },
    { name: "list", summary: "List installed packages", load: () => import("./commands/list.ts") },
    {
      name: "outdated",
      summary: "Show packages that have a newer release",
      load: () => import("./commands/outdated.ts"),
    },
    { name: "update", summary: "Update one package or all", load: () => import("./commands/update.ts") },
    {
      name: "diff",
      summary: "Show the source changes that an update would bring",
      load: () => import("./commands/diff.ts"),
    },
    {
      name: "rollback",
      summary: "Undo the last install, update or removal",
      load: () => import("./commands/rollback.ts"),
    },
    { name: "history", summary: "List installs, updates and removals", load: () => import("./commands/history.ts") },
    { name: "verify", summary: "Check installed files against the lock", load: () => import("./commands/verify.ts") },
    { name: "prune", summary: "Free the space that nothing uses", load: () => import("./commands/prune.ts") },
    {
      name: "enable",
      summary: "Switch on a package or one of its resources",
      load: () => import("./commands/enable.ts"),
    },
    {
      name: "disable",
      summary: "Switch off a package or one of its resources",
      load: () => import("./commands/disable.ts"),
    },
    {
      name: "config",
      summary: "Browse and switch packages in the terminal",
      load: () => import("./commands/config.ts"),
    },
  ],
  Finding: [
    { name: "search", summary: "Search the registry for packages", load: () => import("./commands/search.ts") },
    {
      name: "info",
      summary: "Inspect a package without installing or running it",
      load: () => import("./commands/info.ts"),
    },
    {
      name: "registry",
      summary: "Run a team registry, or build a gallery",
      load: () => import("./commands/registry.ts"),
    },
  ],
  Authoring: [
    {
      name: "new",
      summary: "Create an extension, skill, prompt, theme or package",
      load: () => import("./commands/new.ts"),
    },
    {
      name: "dev",
      summary: "Start the agent with a package, reloading on save",
      load: () => import("./commands/dev.ts"),
    },
    { name: "check", summary: "Find the faults in a package", load: () => import("./commands/check.ts") },
    { name: "test", summary: "Run a package's tests", load: () => import("./commands/test.ts") },
    { name: "pack", summary: "Check a package and write its tarball", load: () => import("./commands/pack.ts") },
    {
      name: "publish",
      summary: "Check a package and publish it with npm",
      load: () => import("./commands/publish.ts"),
    },
  ],
  "Set-up": [
    {
      name: "auth",
      summary: "Sign in to a model provider, sign out, or check",
      load: () => import("./commands/auth.ts"),
    },
    {
      name: "trust",
      summary: "Review this project and decide whether it loads",
      load: () => import("./commands/trust.ts"),
    },
    { name: "doctor", summary: "Check the whole set-up and suggest fixes", load: () => import("./commands/doctor.ts") },
    {
      name: "completion",
      summary: "Print a completion script for bash, zsh or fish",
      load: () => import("./commands/completion.ts"),
    },
  ],
};

export const COMMANDS: CommandInfo[] = Object.values(COMMAND_GROUPS).flat();

export function findCommand(word: string | undefined): CommandInfo | undefined {
  return word ? COMMANDS.find(({ name, alias }) => word === name || word === alias) : undefined;
}

/** Loads a command and adds it to `program`. */
export async function addCommand(program: Command, { name, alias, summary, load }: CommandInfo): Promise<Command> {
  const { define } = await load();
  const command = program.command(name).description(summary);
  if (alias) command.alias(alias);
  define(command);
  return command;
}
