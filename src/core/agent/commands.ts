import { errorMessage, PierError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { splitDocument } from "../../base/frontmatter-split.ts";
import type { OwnedCommand } from "../extensions/clashes.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import { expandPluginBody, findPluginCommand } from "../prompts/plugin-arguments.ts";
import { formatSkillBlock } from "../prompts/skill-block.ts";
import { fillTemplate } from "../prompts/templates.ts";
import type { PromptTemplate, Skill, SlashCommandInfo } from "../resources.ts";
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

function readSkill(skill: Skill): string {
  try {
    return splitDocument(readText(skill.filePath)).body;
  } catch (cause) {
    throw new PierError("SKILL_UNREADABLE", `the skill "${skill.name}" cannot be read: ${errorMessage(cause)}`, {
      hint: "restore its file, or run /reload",
      cause,
    });
  }
}

function expand({ cwd, sessionManager }: SessionCore, resource: Skill | PromptTemplate, args: string): string {
  const call = resource.plugin && { plugin: resource.plugin, cwd, sessionId: sessionManager.getSessionId() };
  if ("content" in resource)
    return call ? expandPluginBody(resource.content, args, call) : fillTemplate(resource.content, args);
  if (!call) return formatSkillBlock(resource, readSkill(resource), args.trim());
  return formatSkillBlock(
    resource,
    expandPluginBody(readSkill(resource), args, { ...call, skillDir: resource.baseDir }),
    "",
  );
}

/** What `/skill:name` or a template's `/name` stands for. Any other text stays as it is. */
export function expandCommand(core: SessionCore, text: string): string {
  const { name, args } = splitCommand(text);
  if (name === undefined) return text;
  const { skills } = core.resources.getSkills();
  const { prompts } = core.resources.getPrompts();
  const resource =
    skills.find((skill) => `skill:${skill.name}` === name) ??
    prompts.find((template) => template.name === name) ??
    findPluginCommand(name, prompts, skills);
  return resource ? expand(core, resource, args) : text;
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
