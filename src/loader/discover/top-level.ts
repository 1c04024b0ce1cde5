import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { realPath, statIfPresent } from "../../base/files.ts";
import {
  ancestors,
  CONFIG_DIR_NAME,
  findProjectRoot,
  findRepositoryRoot,
  isPersonalRoot,
  projectSearchPath,
  resolvePath,
} from "../../base/paths.ts";
import { RESOURCE_KINDS, type ResourceKind, type ResourceLists } from "../../base/settings/types.ts";
import type { PathMetadata } from "../../core/resources.ts";
import { isAdjustment, verdictOf } from "./filters.ts";
import { findAt, type Search, startSearch } from "./find.ts";
import { type Discovery, type Resource, rankResources, severityOf, toResource } from "./resource.ts";

export interface Place {
  cwd: string;
  agentDir: string;
}

const SHARED_SKILLS = join(".agents", "skills");

/** The project's `.pi`, whether or not it exists. Undefined where that folder is the user's own configuration. */
export function projectConfigDir({ cwd, agentDir }: Place): string | undefined {
  const root = findProjectRoot(cwd, agentDir);
  return isPersonalRoot(root, agentDir) ? undefined : join(root, CONFIG_DIR_NAME);
}

/** Where a scope's `.agents/skills` may be: in the home folder, or from `cwd` up to the repository's root. */
export function sharedSkillFolders(scope: "user" | "project", cwd: string): string[] {
  if (scope === "user") return [join(homedir(), SHARED_SKILLS)];
  const homes = [homedir(), realPath(homedir())];
  const dirs = findRepositoryRoot(cwd) ? projectSearchPath(cwd) : ancestors(cwd);
  return dirs.filter((dir) => !homes.includes(dir)).map((dir) => join(dir, SHARED_SKILLS));
}

/** The resources at paths that a flag, a setting or an extension names. A path that names nothing is reported. */
export function resourcesAt(kind: ResourceKind, paths: string[], from: string, metadata: PathMetadata): Discovery {
  const search = startSearch(kind);
  const resources = paths.flatMap((path) => {
    const found = findAt(search, path, from);
    if (found) return found.map((file) => toResource(kind, file, metadata));
    const hint =
      metadata.scope === "temporary"
        ? undefined
        : `correct or remove it under "${kind}" in ${join(from, "settings.json")}`;
    search.defects.push({
      type: severityOf(kind),
      path: resolvePath(path, from),
      message: `no such ${kind.slice(0, -1)}`,
      hint,
    });
    return [];
  });
  return { resources, diagnostics: [...search.defects, ...search.warnings] };
}

function inFolder(search: Search, folder: string, scope: "user" | "project"): Resource[] {
  if (!statIfPresent(folder)?.isDirectory()) return [];
  const metadata: PathMetadata = { source: "auto", scope, origin: "top-level", baseDir: dirname(folder) };
  return (findAt(search, folder, folder) ?? []).map((file) => toResource(search.kind, file, metadata));
}

/** A scope's own resources: those that its settings name, then its conventional folders. No code runs. */
export function topLevelResources(
  scope: "user" | "project",
  place: Place & { settings: ResourceLists },
  kinds: readonly ResourceKind[] = RESOURCE_KINDS,
): Discovery {
  const configDir = scope === "user" ? place.agentDir : projectConfigDir(place);
  const found: Discovery = { resources: [], diagnostics: [] };
  for (const kind of kinds) {
    const { defects, warnings } = startSearch(kind);
    // Pi's own built-in extensions are switched by name in this list.
    const entries = (place.settings[kind] ?? []).filter((entry) => !/^[!+-]?builtin:/.test(entry));
    const baseDir = configDir ?? place.cwd;
    const verdict = verdictOf(entries.filter(isAdjustment), baseDir);
    const metadata: PathMetadata = { source: "local", scope, origin: "top-level", baseDir };
    const named = entries.filter((entry) => !isAdjustment(entry) && verdict(resolvePath(entry, baseDir)) !== false);
    const listed = resourcesAt(kind, named, baseDir, metadata);
    // A project switches one of the user's files on or off by its path, so such a path counts as listed here.
    const switched = entries.filter((entry) => /^[+-]/.test(entry)).map((entry) => entry.slice(1));
    const resources = [
      ...listed.resources,
      ...(configDir
        ? inFolder(startSearch(kind, { defects, warnings, shallow: true }), join(configDir, kind), scope)
        : []),
      ...(kind === "skills" ? sharedSkillFolders(scope, place.cwd) : []).flatMap((folder) =>
        inFolder(startSearch(kind, { defects, warnings, sharedFolder: true }), folder, scope),
      ),
      ...resourcesAt(kind, switched, baseDir, metadata).resources,
    ];
    for (const resource of resources) found.resources.push({ ...resource, enabled: verdict(resource.path) ?? true });
    found.diagnostics.push(...listed.diagnostics, ...defects, ...warnings);
  }
  return { ...found, resources: rankResources(found.resources) };
}
