import { type Command, Option } from "commander";
import { closestWord } from "../../base/closest-word.ts";
import { PierError } from "../../base/errors.ts";
import { resolvePath } from "../../base/paths.ts";
import { THINKING_LEVELS, type ThinkingLevel } from "../../core/models/thinking.ts";
import { createProgram } from "../program.ts";

/** A flag that Pier does not know, and that an extension may. */
export interface UnknownFlag {
  name: string;
  /** From `--name=value`. */
  value?: string;
  /** The word after the flag: its value if the flag takes one, and otherwise a message. */
  nextWordIndex?: number;
}

/** The agent's command line. A `--no-x` flag sets `x` to false. */
export interface AgentOptions {
  /** Messages and `@file` arguments. `readInitialPrompts` turns them into prompts. */
  words: string[];
  unknownFlags: UnknownFlag[];
  help?: boolean;
  print?: boolean;
  mode?: "text" | "json" | "rpc";
  export?: string;
  provider?: string;
  model?: string;
  models?: string[];
  apiKey?: string;
  thinking?: ThinkingLevel;
  listModels?: string | true;
  continue?: boolean;
  resume?: boolean;
  session?: string | false;
  sessionId?: string;
  fork?: string;
  sessionDir?: string;
  name?: string;
  tools?: string[] | false;
  excludeTools?: string[];
  builtinTools: boolean;
  extension?: string[];
  extensions: boolean;
  skill?: string[];
  skills: boolean;
  promptTemplate?: string[];
  promptTemplates: boolean;
  theme?: string[];
  themes: boolean;
  useTheme?: string;
  contextFiles: boolean;
  systemPrompt?: string;
  appendSystemPrompt?: string[];
  tuiMode?: "fullscreen" | "regular";
  verbose?: boolean;
  approve?: boolean;
  skipBroken?: boolean;
}

const list = (value: string): string[] => value.split(",").flatMap((item) => item.trim() || []);
const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const repeatedPath = (value: string, earlier?: string[]): string[] => repeated(resolvePath(value), earlier);

export function defineAgentOptions(command: Command): Command {
  return command
    .optionsGroup("Output:")
    .option("-p, --print", "answer on stdout and exit")
    .addOption(new Option("--mode <mode>", "what to write on stdout").choices(["text", "json", "rpc"]))
    .option("--export <session>", "write a session as HTML, to the path that follows if any")
    .addOption(new Option("--tui-mode <mode>", "how to use the terminal").choices(["fullscreen", "regular"]))
    .option("--use-theme <name>", "the theme for this run")
    .option("--verbose", "list what was loaded, even with quietStartup")
    .optionsGroup("Models:")
    .option("--model <pattern>", "a model, as [provider/]id[:thinking] or part of it")
    .option("--provider <name>", "look for --model in this provider only")
    .option("--models <patterns>", "the models to cycle through, comma-separated", list)
    .addOption(new Option("--thinking <level>", "how much the model reasons").choices(THINKING_LEVELS))
    .option("--api-key <key>", "a key for this run, which is not saved")
    .option("--list-models [search]", "list the models that you can use")
    .optionsGroup("Sessions:")
    .option("-c, --continue", "continue this folder's latest session")
    .option("-r, --resume", "pick a session to continue")
    .option("--session <path|id>", "continue this session")
    .option("--session-id <id>", "continue the session with this id, or create it")
    .option("--fork <path|id>", "start from a copy of this session")
    .option("--session-dir <dir>", "keep sessions here", (dir) => resolvePath(dir))
    .option("--no-session", "save nothing")
    .option("-n, --name <name>", "name the session")
    .optionsGroup("Tools:")
    .option("-t, --tools <list>", "only these tools, or +name and -name to change the defaults", list)
    .option("--exclude-tools <list>", "never these tools (-xt)", list)
    .option("--no-builtin-tools", "only the extensions' tools (-nbt)")
    .option("--no-tools", "no tools at all (-nt)")
    .optionsGroup("Resources:")
    .option("-e, --extension <source>", "load a package or an extension for this run; repeatable", repeated)
    .option("--skill <path>", "load a skill; repeatable", repeatedPath)
    .option("--prompt-template <path>", "load a prompt template; repeatable", repeatedPath)
    .option("--theme <path>", "load a theme; repeatable", repeatedPath)
    .option("--no-extensions", "only the extensions given with -e (-ne)")
    .option("--no-skills", "only the skills given with --skill (-ns)")
    .option("--no-prompt-templates", "only the templates given with --prompt-template (-np)")
    .option("--no-themes", "only the themes given with --theme")
    .option("--no-context-files", "ignore AGENTS.md and CLAUDE.md (-nc)")
    .addOption(new Option("--no-mcp", "MCP is off unless a package adds it").hideHelp())
    .option("--system-prompt <text|path>", "replace the system prompt")
    .option("--append-system-prompt <text|path>", "add to the system prompt; repeatable", repeated)
    .option("-a, --approve", "trust this project for this run")
    .option("--no-approve", "ignore this project's .pi/ for this run (-na)")
    .option("--skip-broken", "go on when an extension fails to load");
}

/** A prompt may open with dashes, as frontmatter and lists do. Only what is spelt like a flag is taken for one. */
const FLAG = /^(--?)([a-z][\w.:-]*)(?:=(.*))?$/is;

/** Sorts what commander left over into messages and flags for extensions. `literal` is what followed `--`. */
export function readAgentOptions(command: Command, leftOver: string[], literal: string[]): AgentOptions {
  const words: string[] = [];
  const unknownFlags: UnknownFlag[] = [];
  for (const [index, arg] of leftOver.entries()) {
    const [, dashes, name, value] = FLAG.exec(arg) ?? [];
    if (!name) words.push(arg);
    else if (dashes === "-") throw unknownOption(`-${name}`);
    else {
      const next = leftOver[index + 1];
      const hasNextWord = value === undefined && next !== undefined && !FLAG.test(next);
      unknownFlags.push({ name, value, nextWordIndex: hasNextWord ? words.length : undefined });
    }
  }
  return { ...command.opts<AgentOptions>(), words: [...words, ...literal], unknownFlags };
}

export function unknownOption(flag: string, extensionFlags: string[] = []): PierError {
  const known = defineAgentOptions(createProgram()).options.flatMap(({ long }) => long ?? []);
  const meant = closestWord(flag, [...known, ...extensionFlags]);
  return new PierError("UNKNOWN_OPTION", `unknown option ${flag}`, {
    hint: meant
      ? `did you mean ${meant}?`
      : "`pi --help` lists the options; to send it as a message, put `--` before it",
  });
}
