import { join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { getPackageDir, resolvePath } from "../../base/paths.ts";
import type { SettingsManager } from "../../base/settings/manager.ts";
import { RESOURCE_KINDS, type ResourceKind } from "../../base/settings/types.ts";
import type { InstalledPackage } from "../../registry/types.ts";
import type { DefaultResourceLoaderOptions } from "../resource-options.ts";
import { isAdjustment, verdictOf } from "./filters.ts";
import { BUILT_IN_SOURCE, type Discovery, FROM_FLAG, type Resource, rankResources } from "./resource.ts";
import { projectConfigDir, resourcesAt, sharedSkillFolders, topLevelResources } from "./top-level.ts";

export interface PackageDiscovery extends Discovery {
  package: InstalledPackage;
}

export interface PackageSet {
  packages: PackageDiscovery[];
  diagnostics: Diagnostic[];
}

export interface LoadedPackage extends PackageDiscovery {
  /** The time that its extensions took to load. */
  loadMs: number;
}

/** Every resource that a run can see, best ranked first. */
export type Inventory = Discovery & Pick<PackageSet, "packages">;

const OPTION_NAMES = {
  extensions: { off: "noExtensions", paths: undefined },
  skills: { off: "noSkills", paths: "additionalSkillPaths" },
  prompts: { off: "noPromptTemplates", paths: "additionalPromptTemplatePaths" },
  themes: { off: "noThemes", paths: "additionalThemePaths" },
} as const;

function flagPaths(options: DefaultResourceLoaderOptions, kind: ResourceKind): string[] {
  const { paths } = OPTION_NAMES[kind];
  return (paths && options[paths]) ?? [];
}

function builtInSkills(agentDir: string, entries: string[] = []): Discovery {
  const baseDir = getPackageDir();
  const verdict = verdictOf(entries.filter(isAdjustment), agentDir);
  const { resources } = resourcesAt("skills", ["skills"], baseDir, {
    source: BUILT_IN_SOURCE,
    scope: "user",
    origin: "package",
    baseDir,
  });
  return { resources: resources.map((skill) => ({ ...skill, enabled: verdict(skill.path) ?? true })), diagnostics: [] };
}

/** Puts together what the packages, the settings, the conventional folders and the flags offer. No code runs. */
export function discoverEverything(
  options: DefaultResourceLoaderOptions,
  settings: SettingsManager,
  { packages, diagnostics }: PackageSet,
  kinds: readonly ResourceKind[] = RESOURCE_KINDS,
): Inventory {
  const { cwd, agentDir } = options;
  const wanted = kinds.filter((kind) => !options[OPTION_NAMES[kind].off]);
  const scopes = {
    project: settings.isProjectTrusted() && settings.getProjectSettings(),
    user: settings.getGlobalSettings(),
  };
  const parts: Discovery[] = [
    ...kinds.map((kind) => resourcesAt(kind, flagPaths(options, kind), cwd, FROM_FLAG)),
    ...(["project", "user"] as const).flatMap((scope) =>
      scopes[scope] ? topLevelResources(scope, { cwd, agentDir, settings: scopes[scope] }, wanted) : [],
    ),
    ...packages.map((found): Discovery => {
      if (found.package.scope === "temporary") return found;
      return {
        resources: found.resources.filter(({ kind }) => wanted.includes(kind)),
        diagnostics: found.diagnostics.map((fault) => (options.noExtensions ? { ...fault, type: "warning" } : fault)),
      };
    }),
    ...(wanted.includes("skills") ? [builtInSkills(agentDir, scopes.user.skills)] : []),
  ];
  return {
    packages,
    resources: rankResources(parts.flatMap(({ resources }) => resources)),
    diagnostics: [...diagnostics, ...parts.flatMap((part) => part.diagnostics)],
  };
}

/** Finds what the user has added or removed, while the project and the set of packages stay as they were. */
export function rediscoverOutsideProject(
  options: DefaultResourceLoaderOptions,
  settings: SettingsManager,
  earlier: Inventory,
): Inventory {
  const isProjects = ({ sourceInfo }: Resource): boolean => sourceInfo.scope === "project";
  const { resources } = discoverEverything(options, settings, earlier);
  return {
    ...earlier,
    resources: rankResources([
      ...earlier.resources.filter(isProjects),
      ...resources.filter((resource) => !isProjects(resource)),
    ]),
  };
}

/** The files and folders, present or not, in which a change can alter what `discoverEverything` finds. */
export function watchRoots(options: DefaultResourceLoaderOptions, { packages, resources }: Inventory): string[] {
  const { cwd, agentDir } = options;
  const names = [...RESOURCE_KINDS, "settings.json", "pi-lock.json", "SYSTEM.md", "APPEND_SYSTEM.md"];
  const roots = [
    ...[agentDir, projectConfigDir(options)].flatMap((dir) => (dir ? names.map((name) => join(dir, name)) : [])),
    ...sharedSkillFolders("user", cwd),
    ...sharedSkillFolders("project", cwd),
    ...packages.flatMap(({ package: { tree, root, parsed } }) => (tree || parsed.type === "builtin" ? [] : root)),
    ...RESOURCE_KINDS.flatMap((kind) => flagPaths(options, kind)).map((path) => resolvePath(path, cwd)),
    ...resources.flatMap(({ path, sourceInfo }) => (sourceInfo.source === "local" ? path : [])),
  ];
  return [...new Set(roots)];
}
