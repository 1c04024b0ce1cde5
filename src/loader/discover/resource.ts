import { basename } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import type { ResourceKind } from "../../base/settings/types.ts";
import { type PathMetadata, type PluginOrigin, type SourceInfo, sourceRank } from "../../core/resources.ts";

/** The `source` of the skills that ship with Pier and need no install. */
export const BUILT_IN_SOURCE = "builtin";
export const FROM_FLAG: PathMetadata = { source: "cli", scope: "temporary", origin: "top-level" };

export interface FoundFile {
  path: string;
  /** `path` with its links followed, which tells two routes to one file apart from two files. */
  realPath: string;
  /** What a Claude Code plugin calls this command, where that need not be the file's name. */
  commandName?: string;
}

export interface Resource extends FoundFile {
  kind: ResourceKind;
  /** False if a filter in settings switches it off. */
  enabled: boolean;
  sourceInfo: SourceInfo;
  /** Set for the skills and commands of a Claude Code plugin. */
  plugin?: Omit<PluginOrigin, "argumentNames">;
}

export interface Discovery {
  resources: Resource[];
  diagnostics: Diagnostic[];
}

export function isSkillFile(path: string): boolean {
  return basename(path).toLowerCase() === "skill.md";
}

export function toResource(kind: ResourceKind, file: FoundFile, metadata: PathMetadata, enabled = true): Resource {
  const { path, realPath, commandName } = file;
  return { kind, path, realPath, commandName, enabled, sourceInfo: { path, ...metadata } };
}

/** Best ranked first. A file that is reached twice counts once, as its best route has it, on or off. */
export function rankResources(resources: Resource[]): Resource[] {
  const byFile = new Map<string, Resource>();
  for (const resource of resources.toSorted((a, b) => sourceRank(a.sourceInfo) - sourceRank(b.sourceInfo))) {
    const key = `${resource.kind}:${resource.realPath}`;
    if (!byFile.has(key)) byFile.set(key, resource);
  }
  return [...byFile.values()];
}

export function enabledOfKind(resources: Resource[], kind: ResourceKind): Resource[] {
  return resources.filter((resource) => resource.kind === kind && resource.enabled);
}

/** Going on without an extension could drop a permission gate. Without any other resource it is safe. */
export function severityOf(kind: ResourceKind): Diagnostic["type"] {
  return kind === "extensions" ? "error" : "warning";
}
