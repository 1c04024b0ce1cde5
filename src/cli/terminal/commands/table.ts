import type { AutocompleteItem, SlashCommand } from "@earendil-works/pi-tui";
import { plainLine } from "../../../base/plain-text.ts";
import type { App } from "../app.ts";

export type CommandHandler = (app: App, argument: string) => unknown;

interface BuiltInCommand {
  description: string;
  argumentHint?: string;
  /** Each command's code loads when it is first used. */
  load(): Promise<CommandHandler>;
  complete?(app: App, typed: string): Promise<AutocompleteItem[]>;
}

const models = () => import("./models.ts");
const auth = () => import("./auth.ts");
const sessions = () => import("./sessions.ts");
const branches = () => import("./branches.ts");
const sharing = () => import("./sharing.ts");

export const COMMANDS = {
  model: {
    description: "Choose the model",
    argumentHint: "[provider/model]",
    load: async () => (await models()).chooseModel,
    complete: async (app, typed) => (await models()).completeModel(app, typed),
  },
  thinking: {
    description: "Choose how much the model reasons",
    argumentHint: "[level]",
    load: async () => (await models()).chooseThinking,
    complete: async (app, typed) => (await models()).completeThinking(app, typed),
  },
  packages: {
    description: "Install, update, roll back and switch packages",
    load: async () => (await import("./packages.ts")).managePackages,
  },
  settings: {
    description: "Change the theme and other settings",
    load: async () => (await import("./settings.ts")).editSettings,
  },
  new: { description: "Start a new conversation", load: async () => (await sessions()).newSession },
  resume: { description: "Continue an earlier conversation", load: async () => (await sessions()).resumeSession },
  name: {
    description: "Name this conversation",
    argumentHint: "[name]",
    load: async () => (await sessions()).nameSession,
  },
  session: {
    description: "Show this conversation's file, tokens and cost",
    load: async () => (await sessions()).describeSession,
  },
  tree: { description: "Go back to any point of this conversation", load: async () => (await branches()).navigateTree },
  fork: {
    description: "Start a new conversation from an earlier message",
    load: async () => (await branches()).forkSession,
  },
  clone: { description: "Continue in a copy of this conversation", load: async () => (await branches()).cloneSession },
  compact: {
    description: "Summarise older messages to free context",
    argumentHint: "[instructions]",
    load: async () => (await branches()).compactSession,
  },
  copy: { description: "Copy the last reply", load: async () => (await sharing()).copyLastReply },
  export: {
    description: "Save this conversation as HTML or JSONL",
    argumentHint: "[path]",
    load: async () => (await sharing()).exportSession,
  },
  "scoped-models": {
    description: "Choose the models to cycle through",
    load: async () => (await models()).chooseScope,
  },
  login: {
    description: "Sign in to a provider, or store its key",
    argumentHint: "[provider]",
    load: async () => (await auth()).logIn,
  },
  logout: {
    description: "Remove stored credentials",
    argumentHint: "[provider]",
    load: async () => (await auth()).logOut,
  },
  trust: {
    description: "Review this project and decide whether it loads",
    load: async () => (await import("./trust.ts")).reviewTrust,
  },
  reload: {
    description: "Reload extensions, skills, templates, themes and keys",
    load: async () => (await import("../reload.ts")).reloadByHand,
  },
  hotkeys: { description: "List the keys", load: async () => (await import("./hotkeys.ts")).showHotkeys },
  quit: { description: "Leave Pier", load: async () => (app) => app.exit.quit() },
} satisfies Record<string, BuiltInCommand>;

export type CommandName = keyof typeof COMMANDS;

export function isBuiltInCommand(name: string): name is CommandName {
  return Object.hasOwn(COMMANDS, name);
}

export async function runCommand(app: App, name: CommandName, argument = ""): Promise<void> {
  const handler: CommandHandler = await COMMANDS[name].load();
  await handler(app, argument);
}

/** The `/` menu: Pier's commands, then those of extensions, templates and skills. */
export function listCommands(app: App): SlashCommand[] {
  const { session } = app.runtime;
  const builtIn = Object.entries<BuiltInCommand>(COMMANDS).map(([name, { description, argumentHint, complete }]) => ({
    name,
    description,
    argumentHint,
    getArgumentCompletions: complete && ((typed: string) => complete(app, typed)),
  }));
  const registered = new Map(
    session.extensionRunner.getRegisteredCommands().map((command) => [command.invocationName, command]),
  );
  const hints = new Map(session.promptTemplates.map(({ name, argumentHint }) => [name, argumentHint]));
  const showsSkills = session.settingsManager.getEnableSkillCommands();
  const added = session
    .getCommands()
    .filter(({ name, source }) => !isBuiltInCommand(name) && (showsSkills || source !== "skill"))
    .map(({ name, description = "", source }) => ({
      name: plainLine(name),
      description: plainLine(description),
      argumentHint: source === "prompt" ? plainLine(hints.get(name) ?? "") : undefined,
      getArgumentCompletions: (typed: string) => registered.get(name)?.getArgumentCompletions?.(typed) ?? null,
    }));
  return [...builtIn, ...added];
}
