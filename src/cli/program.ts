import { Command } from "commander";
import { resolvePath } from "../base/paths.ts";
import { writeOut } from "./stdio.ts";

const AGENT_DIR_FLAG = "--agent-dir";

/** The options that every command takes. They act through the environment, which child processes inherit. */
export function createProgram(): Command {
  return new Command("pi")
    .option(`${AGENT_DIR_FLAG} <dir>`, "use this folder instead of ~/.pi/agent")
    .option("--offline", "use only what is already on this machine")
    .on("option:agent-dir", (dir: string) => {
      process.env.PI_CODING_AGENT_DIR = resolvePath(dir);
    })
    .on("option:offline", () => {
      process.env.PI_OFFLINE = "1";
    })
    .configureOutput({ writeOut })
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("  hint: add --help to see the options and examples");
}

/** The first argument that is not one of the options above, which is where a command's name stands. */
export function firstWord(args: string[]): string | undefined {
  return args.find(
    (arg, index) => arg !== "--offline" && arg.split("=")[0] !== AGENT_DIR_FLAG && args[index - 1] !== AGENT_DIR_FLAG,
  );
}

/** Pi has short flags of several letters, which commander cannot declare. */
const LONG_FORMS: Record<string, string> = {
  "-na": "--no-approve",
  "-nbt": "--no-builtin-tools",
  "-nc": "--no-context-files",
  "-ne": "--no-extensions",
  "-np": "--no-prompt-templates",
  "-ns": "--no-skills",
  "-nt": "--no-tools",
  "-xt": "--exclude-tools",
};

export function expandShortFlags(args: string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.map((arg, index) => (index < end && Object.hasOwn(LONG_FORMS, arg) && LONG_FORMS[arg]) || arg);
}
