import { basename, dirname } from "node:path";
import { plainLine, plainText } from "../../base/plain-text.ts";
import type { PluginOrigin, PromptTemplate, Skill } from "../../core/resources.ts";
import { isSkillFile, type Resource } from "../discover/resource.ts";
import { type Frontmatter, readFrontmatter } from "./frontmatter.ts";
import { ResourceError, readResourceText, refuseLinkToOtherText } from "./resource-file.ts";

const SUMMARY_LENGTH = 60;

/** A name is typed after a slash, where a space would end it. */
function commandName(text: string): string {
  return plainLine(text).replaceAll(" ", "-");
}

function firstLine(body: string): string {
  return plainLine(/\S.*/.exec(body)?.[0] ?? "");
}

function pluginOrigin({ plugin }: Resource, frontmatter: Frontmatter): { plugin?: PluginOrigin } {
  const argumentNames = frontmatter.text("arguments")?.match(/\w[\w-]*/g) ?? [];
  return plugin ? { plugin: { ...plugin, argumentNames } } : {};
}

export function parseSkill(resource: Resource): Skill {
  const { path, sourceInfo, plugin } = resource;
  const frontmatter = readFrontmatter(readResourceText(path));
  // Claude Code's skills may leave the description out, or put half of it in `when_to_use`.
  const described = [
    frontmatter.text("description") ?? (plugin && firstLine(frontmatter.body)),
    plugin && frontmatter.text("when_to_use"),
  ];
  const description = plainText(described.filter(Boolean).join(" "));
  if (!description) {
    const hint = "begin the file with a `---` line, `description: what it does and when to use it`, and another `---`";
    throw new ResourceError("the skill has no description", frontmatter.headerLine, hint);
  }
  const fallbackName = isSkillFile(path) ? basename(dirname(path)) : basename(path, ".md");
  // A copy, because a slice of the file's text would keep the whole body in memory.
  const metadata = structuredClone({
    name: commandName(frontmatter.word("name") ?? fallbackName),
    description,
    ...pluginOrigin(resource, frontmatter),
  });
  const disableModelInvocation = /^(true|yes)$/i.test(frontmatter.word("disable-model-invocation") ?? "");
  return { ...metadata, disableModelInvocation, filePath: path, baseDir: dirname(path), sourceInfo };
}

export function parseTemplate(resource: Resource): PromptTemplate {
  const { path, realPath, sourceInfo, plugin } = resource;
  if (sourceInfo.scope === "project" && basename(realPath) !== basename(path)) refuseLinkToOtherText(realPath);
  const frontmatter = readFrontmatter(readResourceText(path));
  const name = commandName(resource.commandName ?? basename(path).replace(/\.md$/i, ""));
  const opening = firstLine(frontmatter.body);
  const summary =
    opening.length > SUMMARY_LENGTH ? `${[...opening.slice(0, SUMMARY_LENGTH + 1)].slice(0, -1).join("")}...` : opening;
  const argumentHint = frontmatter.text("argument-hint");
  return {
    name: plugin ? `${plugin.name}:${name}` : name,
    description: plainText(frontmatter.text("description") ?? summary),
    ...(argumentHint && { argumentHint: plainLine(argumentHint) }),
    content: frontmatter.body,
    filePath: path,
    sourceInfo,
    ...pluginOrigin(resource, frontmatter),
  };
}
