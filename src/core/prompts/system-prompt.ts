import { join } from "node:path";
import { getPackageDir } from "../../base/paths.ts";
import { DEFAULT_TOOL_NAMES } from "../../base/settings/merge.ts";
import { formatSkillsForPrompt } from "./skill-list.ts";
import type { BuildSystemPromptOptions, NormalizedBuildSystemPromptOptions } from "./types.ts";
import { escapeXml, tagged } from "./xml.ts";

type Options = NormalizedBuildSystemPromptOptions;

const OPENING =
  "You are Pier, a coding agent in the user's terminal. You work on their project with the tools you are given.";

const RULES = [
  "Look at the relevant code before changing it, and check a change before calling it done",
  "Answer briefly, and name the files you mean by their paths",
];

/** Fills in what is absent. The collections are new, so changing them touches nothing of the caller's. */
export function normalizeSystemPromptOptions(options: BuildSystemPromptOptions): Options {
  return {
    ...options,
    appendSystemPrompt: options.appendSystemPrompt ?? "",
    selectedTools: [...(options.selectedTools ?? DEFAULT_TOOL_NAMES)],
    hiddenTools: [...(options.hiddenTools ?? [])],
    toolSnippets: { ...options.toolSnippets },
    toolGuidelines: { ...options.toolGuidelines },
    promptGuidelines: [...(options.promptGuidelines ?? [])],
    contextFiles: (options.contextFiles ?? []).map((file) => ({ ...file })),
    skills: [...(options.skills ?? [])],
    sections: { ...options.sections },
  };
}

function bullets(items: string[]): string {
  return [...new Set(items.map((item) => item.trim()).filter(Boolean))].map((item) => `- ${item}`).join("\n");
}

function builtInSections(options: Options, tools: string[]): Record<string, string> {
  const { toolSnippets, toolGuidelines, promptGuidelines } = options;
  return {
    tools: bullets(tools.map((name) => (toolSnippets[name] ? `${name}: ${toolSnippets[name]}` : ""))),
    rules: bullets([...tools.flatMap((name) => toolGuidelines[name] ?? []), ...promptGuidelines, ...RULES]),
    docs: `For questions about Pier itself, its packages, extensions, skills or themes, read ${join(getPackageDir(), "docs")}.`,
  };
}

/** The prompt's parts in order, by name. A change reaches the model as a patch of only the parts that differ. */
export function buildSystemPromptSections(options: Options): Record<string, string> {
  const { customPrompt, contextFiles, model } = options;
  const tools = options.selectedTools.filter((name) => !options.hiddenTools.includes(name));
  const reader = ["read", "bash"].find((name) => options.selectedTools.includes(name));
  const bodies = {
    ...(customPrompt ? {} : builtInSections(options, tools)),
    addendum: options.appendSystemPrompt,
    project_context: contextFiles
      .map(
        ({ path, content }) => `<project_instructions path="${escapeXml(path)}">\n${content}\n</project_instructions>`,
      )
      .join("\n\n"),
    skills: reader ? formatSkillsForPrompt(options.skills, reader) : "",
    model: model ? `${model.name} (${model.provider}/${model.id})` : "",
    cwd: options.cwd,
    ...options.sections,
  };
  const sections = Object.entries(bodies).flatMap(([name, body]) => (body ? [[name, tagged(name, body)]] : []));
  return { preamble: customPrompt || OPENING, ...Object.fromEntries(sections) };
}

export function renderSystemPrompt(options: Options): string {
  return options.forceSystemPrompt ?? Object.values(buildSystemPromptSections(options)).join("\n\n");
}
