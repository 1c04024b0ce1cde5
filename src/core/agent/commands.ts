import { errorMessage, PierError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import type { OwnedCommand } from "../extensions/clashes.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import { formatSkillBlock } from "../prompts/skill-block.ts";
import { fillTemplate } from "../prompts/templates.ts";
import type { Skill, SlashCommandInfo } from "../resources.ts";
import type { SessionCore } from "./core.ts";
import { createCommandContext } from "./extension-host.ts";

export interface Invocation {
  command: OwnedCommand;
  args: string;
}

function splitCommand(text: string): { name?: string; args: string } {
  const [head = "", name] = /^\/(\S+)\s?/.exec(text) ?? [];
  return { name, args: text.slice(head.length) };
}

export function findCommand({ runner }: SessionCore, text: string): Invocation | undefined {
  const { name, args } = splitCommand(text);
  const command = name === undefined ? undefined : runner.getCommand(name);
  return command && { command, args };
}

export async function runCommand(core: SessionCore, { command, args }: Invocation): Promise<void> {
  try {
    await command.handler(args, createCommandContext(core, command.extension));
  } catch (error) {
    core.exitCode ||= 1;
    reportFailure(command.extension, "command", error);
  }
}

async function expandSkill(skill: Skill, args: string): Promise<string> {
  try {
    return formatSkillBlock(skill, readText(skill.filePath).replace(/^\s*---\r?\n.*?\n---/s, ""), args.trim());
  } catch (cause) {
    throw new PierError("SKILL_UNREADABLE", `the skill "${skill.name}" cannot be read: ${errorMessage(cause)}`, {
      hint: "restore its file, or run /reload",
      cause,
    });
  }
}

/** What `/skill:name` or a template's `/name` stands for. Any other text stays as it is. */
export async function expandCommand({ resources }: SessionCore, text: string): Promise<string> {
  const { name, args } = splitCommand(text);
  if (name === undefined) return text;
  const skill = resources.getSkills().skills.find((each) => `skill:${each.name}` === name);
  if (skill) return expandSkill(skill, args);
  const template = resources.getPrompts().prompts.find((each) => each.name === name);
  return template ? fillTemplate(template.content, args) : text;
}

export function listCommands({ runner, resources }: SessionCore): SlashCommandInfo[] {
  const describe = (
    source: SlashCommandInfo["source"],
    name: string,
    { description, sourceInfo }: Pick<SlashCommandInfo, "description" | "sourceInfo">,
  ): SlashCommandInfo => ({ name, description, source, sourceInfo });
  return [
    ...runner.getRegisteredCommands().map((command) => describe("extension", command.invocationName, command)),
    ...resources.getPrompts().prompts.map((template) => describe("prompt", template.name, template)),
    ...resources.getSkills().skills.map((skill) => describe("skill", `skill:${skill.name}`, skill)),
  ];
}
