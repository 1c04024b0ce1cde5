import type { Diagnostic } from "../base/diagnostics.ts";
import type { ContextFile } from "../core/resources.ts";
import {
  findPromptFile,
  loadProjectContextFiles,
  type PromptPart,
  readPromptOption,
} from "./discover/context-files.ts";
import { projectConfigDir } from "./discover/top-level.ts";
import { type DefaultResourceLoaderOptions, overridden } from "./resource-options.ts";

export interface Instructions {
  agentsFiles: ContextFile[];
  system?: string;
  systemSource?: { path: string };
  appended: string[];
  appendedSources: { path: string }[];
  diagnostics: Diagnostic[];
}

const sourcesOf = (parts: (PromptPart | undefined)[]): { path: string }[] =>
  parts.flatMap((part) => (part?.path ? { path: part.path } : []));

/** The context files and the parts of the system prompt. A flag replaces the project's file, which replaces the user's. */
export function loadInstructions(options: DefaultResourceLoaderOptions, projectTrusted: boolean): Instructions {
  const { cwd, agentDir, systemPrompt, appendSystemPrompt } = options;
  const diagnostics: Diagnostic[] = [];
  const projectDir = projectTrusted ? projectConfigDir(options) : undefined;
  const system = systemPrompt
    ? readPromptOption(systemPrompt, cwd, diagnostics)
    : findPromptFile("SYSTEM.md", agentDir, projectDir, diagnostics);
  const appended = appendSystemPrompt?.length
    ? appendSystemPrompt.map((value) => readPromptOption(value, cwd, diagnostics))
    : [findPromptFile("APPEND_SYSTEM.md", agentDir, projectDir, diagnostics) ?? []].flat();
  const agentsFiles = options.noContextFiles ? [] : loadProjectContextFiles(options, diagnostics);
  return {
    ...overridden({ agentsFiles }, options.agentsFilesOverride),
    system: overridden(system?.content, options.systemPromptOverride),
    systemSource: sourcesOf([system])[0],
    appended: overridden(
      appended.map(({ content }) => content),
      options.appendSystemPromptOverride,
    ),
    appendedSources: sourcesOf(appended),
    diagnostics,
  };
}
