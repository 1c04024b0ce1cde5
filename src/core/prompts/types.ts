import type { ContextFile, Skill } from "../resources.ts";

export interface SystemPromptModel {
  provider: string;
  id: string;
  name: string;
}

/** All that the system prompt is built from. `before_agent_start` handlers may change it in place. */
export interface NormalizedBuildSystemPromptOptions {
  cwd: string;
  model?: SystemPromptModel;
  /** Takes the place of the built-in opening, tool list and rules. */
  customPrompt?: string;
  /** Takes the place of everything. */
  forceSystemPrompt?: string;
  appendSystemPrompt: string;
  selectedTools: string[];
  hiddenTools: string[];
  toolSnippets: Record<string, string>;
  toolGuidelines: Record<string, string[]>;
  promptGuidelines: string[];
  contextFiles: ContextFile[];
  skills: Skill[];
  /** Further sections, each wrapped in a tag of its name. */
  sections: Record<string, string>;
}

export type BuildSystemPromptOptions = Partial<NormalizedBuildSystemPromptOptions> & { cwd: string };

export interface SystemPromptSection {
  name: string;
  text: string;
  /** The files and extensions that supplied it, or `built-in`. */
  sources: string[];
}

/** What one `before_agent_start` handler did to the whole prompt. */
export interface SystemPromptChange {
  extensionPath: string;
  before: string;
  after: string;
}

/** Where the system prompt came from. */
export interface SystemPromptTrace {
  /** The prompt before any handler ran. Joined by blank lines, the texts are the first change's `before`. */
  sections: SystemPromptSection[];
  /** The changes made for the current or latest run, in order. */
  changes: SystemPromptChange[];
  text: string;
}
