import type { Diagnostic } from "../base/diagnostics.ts";
import type { SettingsManager } from "../base/settings/manager.ts";
import type {
  EventBus,
  ExtensionFactory,
  LoadExtensionsResult,
  ProjectTrustContext,
} from "../core/extensions/types.ts";
import type { ContextFile, PromptTemplate, Skill } from "../core/resources.ts";
import type { ThemeFile } from "./parse/theme.ts";
import type { AskTrust } from "./trust/resolve.ts";

export type InlineExtension = ExtensionFactory | { name: string; factory: ExtensionFactory; hidden?: boolean };

export type LoadedSkills = { skills: Skill[]; diagnostics: Diagnostic[] };
export type LoadedPrompts = { prompts: PromptTemplate[]; diagnostics: Diagnostic[] };
export type LoadedThemes = { themes: ThemeFile[]; diagnostics: Diagnostic[] };

/** The last word on what was loaded. */
type Override<Value> = (loaded: Value) => Value;

export function overridden<Value>(loaded: Value, override: Override<Value> | undefined): Value {
  return override ? override(loaded) : loaded;
}

export interface TrustOptions {
  /** `--approve` or `--no-approve`. */
  override?: boolean;
  ask?: AskTrust;
  /** What `project_trust` handlers get. Without it they get one with no user interface. */
  context?: ProjectTrustContext;
  /** The mode in that default context. */
  mode?: ProjectTrustContext["mode"];
}

export interface DefaultResourceLoaderOptions {
  cwd: string;
  agentDir: string;
  settingsManager?: SettingsManager;
  eventBus?: EventBus;
  trust?: TrustOptions;
  onPackageProgress?: (message: string) => void;

  /** Any package source, as for `-e`. These four load even when their kind is switched off. */
  additionalExtensionPaths?: string[];
  additionalSkillPaths?: string[];
  additionalPromptTemplatePaths?: string[];
  additionalThemePaths?: string[];
  extensionFactories?: InlineExtension[];
  /** Each is a file or the text itself. */
  systemPrompt?: string;
  appendSystemPrompt?: string[];

  noExtensions?: boolean;
  noSkills?: boolean;
  noPromptTemplates?: boolean;
  noThemes?: boolean;
  noContextFiles?: boolean;

  extensionsOverride?: Override<LoadExtensionsResult>;
  skillsOverride?: Override<LoadedSkills>;
  promptsOverride?: Override<LoadedPrompts>;
  themesOverride?: Override<LoadedThemes>;
  agentsFilesOverride?: Override<{ agentsFiles: ContextFile[] }>;
  systemPromptOverride?: Override<string | undefined>;
  appendSystemPromptOverride?: Override<string[]>;
}

export interface ResourceLoaderReloadOptions {
  /** Decides trust in place of the saved decision, given the extensions that need none. */
  resolveProjectTrust?: (input: { extensionsResult: LoadExtensionsResult }) => Promise<boolean>;
}
