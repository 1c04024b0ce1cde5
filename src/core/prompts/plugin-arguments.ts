import { getAgentDir, statePath } from "../../base/paths.ts";
import type { PluginOrigin, PromptTemplate, Skill } from "../resources.ts";
import { parseCommandArgs } from "./arguments.ts";

const PLACEHOLDER = /(\\?)\$(?:\{(CLAUDE_\w+)\}|ARGUMENTS\[(\d+)\]|(\d+)|([A-Za-z_]\w*(?:-\w+)*))/g;
const COUNTS_FROM_ZERO = /(?<!\\)\$(0(?![.,]?\d)|ARGUMENTS\[)/;

export interface PluginCall {
  plugin: PluginOrigin;
  skillDir?: string;
  cwd: string;
  sessionId: string;
}

/**
 * Fills the body of a Claude Code command or skill by that format's rules, in one pass. Embedded shell commands and
 * file references stay as text: nothing is run or read.
 */
export function expandPluginBody(
  body: string,
  typed: string,
  { plugin, skillDir, cwd, sessionId }: PluginCall,
): string {
  const args = parseCommandArgs(typed);
  const variables: Record<string, string | undefined> = {
    CLAUDE_PLUGIN_ROOT: plugin.root,
    CLAUDE_PLUGIN_DATA: statePath(getAgentDir(), "plugin-data", plugin.name),
    CLAUDE_SKILL_DIR: skillDir,
    CLAUDE_PROJECT_DIR: cwd,
    CLAUDE_SESSION_ID: sessionId,
  };
  // `$0` is the first argument now, but `$1` once was, and a command that never asks for the first must be that old.
  const first = COUNTS_FROM_ZERO.test(body) || plugin.argumentNames.length > 0 ? 0 : 1;
  let usesArguments = false;

  const argumentFor = (index?: string, digits?: string, word = ""): string | undefined => {
    if (index) return args[Number(index)] ?? "";
    // As in a template, `$50` is a price unless there are that many arguments.
    if (digits) return args[Number(digits) - first] ?? (digits.length === 1 ? "" : undefined);
    if (word === "ARGUMENTS") return typed.trim();
    if (plugin.argumentNames.includes(word)) return args[plugin.argumentNames.indexOf(word)] ?? "";
    const hyphen = word.lastIndexOf("-");
    const beforeHyphen =
      hyphen > 0 && word.length < 100 ? argumentFor(undefined, undefined, word.slice(0, hyphen)) : undefined;
    return beforeHyphen === undefined ? undefined : beforeHyphen + word.slice(hyphen);
  };
  const fill = (
    whole: string,
    escaped: string,
    variable?: string,
    index?: string,
    digits?: string,
    word?: string,
  ): string => {
    const value = variable ? variables[variable] : argumentFor(index, digits, word);
    if (value === undefined) return whole;
    if (escaped) return whole.slice(1);
    usesArguments ||= !variable;
    return value;
  };
  const filled = body.replace(PLACEHOLDER, fill);
  return usesArguments || args.length === 0 ? filled : `${filled.trimEnd()}\n\nARGUMENTS: ${typed.trim()}`;
}

/**
 * What `/name` means when nothing has exactly that name: a plugin's skill as `/plugin:skill`, or a plugin's command
 * without its prefix, if only one plugin has it.
 */
export function findPluginCommand(
  name: string,
  templates: readonly PromptTemplate[],
  skills: readonly Skill[],
): PromptTemplate | Skill | undefined {
  const commands = templates.filter(
    (template) => template.plugin && template.name === `${template.plugin.name}:${name}`,
  );
  if (commands.length === 1) return commands[0];
  return skills.find(
    (skill) => skill.plugin && name.includes(":") && [skill.name, `${skill.plugin.name}:${skill.name}`].includes(name),
  );
}
