import type { Diagnostic } from "../base/diagnostics.ts";
import type { PromptTemplate, ResourceExtensionPaths, Skill } from "../core/resources.ts";
import { enabledOfKind, type Resource } from "./discover/resource.ts";
import { resourcesAt } from "./discover/top-level.ts";
import { type Loaded, loadNamed } from "./parse/load-named.ts";
import { parseSkill, parseTemplate } from "./parse/markdown-resources.ts";
import { parseTheme, type ThemeFile } from "./parse/theme.ts";
import {
  type DefaultResourceLoaderOptions,
  type LoadedPrompts,
  type LoadedSkills,
  type LoadedThemes,
  overridden,
} from "./resource-options.ts";

interface Parsed {
  /** The real path of every file met so far, whether it loaded or not. */
  seen: Set<string>;
  skills: Loaded<Skill>;
  prompts: Loaded<PromptTemplate>;
  themes: Loaded<ThemeFile>;
  /** Paths from extensions that named nothing. */
  faults: Diagnostic[];
}

export interface TextResources {
  parsed: Parsed;
  /** These three have been through the loader's overrides. */
  skills: LoadedSkills;
  prompts: LoadedPrompts;
  themes: LoadedThemes;
}

const CONTRIBUTED_KINDS = [
  ["skillPaths", "skills"],
  ["promptPaths", "prompts"],
  ["themePaths", "themes"],
] as const;

/** With `earlier`, the resources are added to those and rank below them. */
export function loadTextResources(
  resources: Resource[],
  options: DefaultResourceLoaderOptions,
  earlier?: Parsed,
): TextResources {
  const seen = new Set(earlier?.seen);
  const fresh = resources.filter(({ realPath }) => !seen.has(realPath) && seen.add(realPath));
  const skills = loadNamed(enabledOfKind(fresh, "skills"), parseSkill, earlier?.skills);
  const prompts = loadNamed(enabledOfKind(fresh, "prompts"), parseTemplate, earlier?.prompts);
  const themes = loadNamed(enabledOfKind(fresh, "themes"), parseTheme, earlier?.themes);
  return {
    parsed: { seen, skills, prompts, themes, faults: earlier?.faults ?? [] },
    skills: overridden({ skills: [...skills.items], diagnostics: skills.diagnostics }, options.skillsOverride),
    prompts: overridden({ prompts: [...prompts.items], diagnostics: prompts.diagnostics }, options.promptsOverride),
    themes: overridden({ themes: [...themes.items], diagnostics: themes.diagnostics }, options.themesOverride),
  };
}

/** What extensions add in `resources_discover` comes last, so it cannot displace what the user chose or switched off. */
export function addContributed(
  { parsed }: TextResources,
  paths: ResourceExtensionPaths,
  options: DefaultResourceLoaderOptions,
): TextResources {
  const found = CONTRIBUTED_KINDS.flatMap(([key, kind]) =>
    (paths[key] ?? []).map(({ path, metadata }) => resourcesAt(kind, [path], options.cwd, metadata)),
  );
  const faults = [...parsed.faults, ...found.flatMap(({ diagnostics }) => diagnostics)];
  return loadTextResources(
    found.flatMap(({ resources }) => resources),
    options,
    { ...parsed, faults },
  );
}

export function textDiagnostics({ parsed, skills, prompts, themes }: TextResources): Diagnostic[] {
  return [...parsed.faults, ...skills.diagnostics, ...prompts.diagnostics, ...themes.diagnostics];
}
