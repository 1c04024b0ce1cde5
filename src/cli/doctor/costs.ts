import { estimateTextTokens } from "@earendil-works/pi-ai/utils/estimate";
import type { Extension } from "../../core/extensions/types.ts";
import { formatSkillsForPrompt } from "../../core/prompts/skill-list.ts";
import type { DefaultResourceLoader } from "../../loader/resource-loader.ts";

export interface PackageCost {
  source: string;
  scope: string;
  version?: string;
  loadMs: number;
  /** An estimate of what its skills and tools add to every request. */
  promptTokens: number;
  tools: string[];
  commands: string[];
  skills: string[];
}

function describeTools({ tools }: Extension): string {
  const declarations = [...tools.values()].map(({ definition: tool }) => [
    tool.name,
    tool.description,
    tool.parameters,
    tool.promptSnippet ?? "",
    tool.promptGuidelines ?? "",
  ]);
  return declarations.length > 0 ? JSON.stringify(declarations) : "";
}

/** What each package costs, slowest first. Tools that an extension registers only once a session starts are not seen. */
export function packageCosts(loader: DefaultResourceLoader): PackageCost[] {
  const extensionsByPath = new Map(loader.getExtensions().extensions.map((extension) => [extension.path, extension]));
  const skillsByPath = new Map(loader.getSkills().skills.map((skill) => [skill.filePath, skill]));
  const costs = loader
    .getPackages()
    .map(({ package: { source, scope, version, commit }, resources, loadMs }): PackageCost => {
      const extensions = resources.flatMap(({ path }) => extensionsByPath.get(path) ?? []);
      const skills = resources.flatMap(({ path }) => skillsByPath.get(path) ?? []);
      const prompt = formatSkillsForPrompt(skills) + extensions.map(describeTools).join("");
      return {
        source,
        scope,
        version: version ?? commit?.slice(0, 7),
        loadMs: Number(loadMs.toFixed(1)),
        promptTokens: estimateTextTokens(prompt),
        tools: extensions.flatMap(({ tools }) => [...tools.keys()]),
        commands: extensions.flatMap(({ commands }) => [...commands.keys()]),
        skills: skills.map(({ name }) => name),
      };
    });
  return costs.sort((a, b) => b.loadMs - a.loadMs);
}
