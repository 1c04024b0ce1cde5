import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ProjectTrustContext } from "../../core/extensions/types.ts";
import type { DefaultResourceLoader } from "../../loader/resource-loader.ts";
import type { AskTrust } from "../../loader/trust/resolve.ts";
import { type AgentSessionServices, createAgentSessionServices } from "../../sdk/services.ts";
import type { AgentOptions } from "./options.ts";

export interface LoadHooks {
  askTrust?: AskTrust;
  /** What `project_trust` handlers get. */
  trustContext?(cwd: string): ProjectTrustContext;
  /** Told about packages that have to be installed first. */
  onProgress?(message: string): void;
}

/** Loads what the command line asks for, as seen from `cwd`. */
export function loadServices(
  cwd: string,
  options: AgentOptions,
  hooks: LoadHooks = {},
): Promise<AgentSessionServices<DefaultResourceLoader>> {
  // A session may live in another folder. A relative path still means what it meant where it was typed.
  const asTyped = (text: string): string =>
    cwd !== process.cwd() && (/^\.\.?[/\\]/.test(text) || existsSync(text)) ? resolve(text) : text;
  return createAgentSessionServices({
    cwd,
    resourceLoaderOptions: {
      trust: {
        override: options.approve,
        mode: options.mode === "text" ? undefined : options.mode,
        ask: hooks.askTrust,
        context: hooks.trustContext?.(cwd),
      },
      onPackageProgress: hooks.onProgress,
      additionalExtensionPaths: options.extension?.map(asTyped),
      additionalSkillPaths: options.skill,
      additionalPromptTemplatePaths: options.promptTemplate,
      additionalThemePaths: options.theme,
      noExtensions: !options.extensions,
      noSkills: !options.skills,
      noPromptTemplates: !options.promptTemplates,
      noThemes: !options.themes,
      noContextFiles: !options.contextFiles,
      systemPrompt: options.systemPrompt && asTyped(options.systemPrompt),
      appendSystemPrompt: options.appendSystemPrompt?.map(asTyped),
    },
  });
}
