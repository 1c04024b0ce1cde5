import { dirname, posix, relative, sep } from "node:path";
import { isJsonObject } from "../../base/jsonc.ts";
import { isInside, resolvePath } from "../../base/paths.ts";
import {
  type FilteredPackage,
  type PackageSource,
  RESOURCE_KINDS,
  type ResourceKind,
  type ResourceLists,
  sourceOf,
} from "../../base/settings/types.ts";
import { editSettings, transact } from "../commit.ts";
import { withoutCredentials } from "../git/source.ts";
import { type Declaration, declare, packageState, withFilters } from "../state.ts";
import type { PackageContext, Scope } from "../types.ts";
import { notInstalled } from "./find.ts";

/** While a package is off, its entry keeps the filters that it had under a key that Pi ignores. */
type Entry = FilteredPackage & { whenEnabled?: ResourceLists };

export interface ResourceTarget {
  kind: ResourceKind;
  /** From the package's root. */
  path: string;
}

export function isSwitchedOff(entry: PackageSource): boolean {
  return RESOURCE_KINDS.every((kind) => withFilters(entry)[kind]?.length === 0);
}

function filtersOf(entry: ResourceLists): ResourceLists {
  return Object.fromEntries(
    RESOURCE_KINDS.flatMap((kind) => (Array.isArray(entry[kind]) ? [[kind, entry[kind]]] : [])),
  );
}

/** Switching on a package that is only partly off takes away all of its filters. */
function switchPackage(entry: Entry, on: boolean): Entry {
  const { extensions, skills, prompts, themes, whenEnabled, ...rest } = entry;
  if (on) return { ...rest, ...(isSwitchedOff(entry) && isJsonObject(whenEnabled) && filtersOf(whenEnabled)) };
  if (isSwitchedOff(entry)) return entry;
  const kept = filtersOf(entry);
  return {
    ...rest,
    extensions: [],
    skills: [],
    prompts: [],
    themes: [],
    ...(Object.keys(kept).length > 0 && { whenEnabled: kept }),
  };
}

/** An empty list means none and a missing one means all, so neither may come about by accident. */
function switchResource(entry: Entry, { kind, path: relativePath }: ResourceTarget, on: boolean): Entry {
  const { [kind]: list, whenEnabled: _, ...rest } = entry;
  const plain = (path: string): string => posix.normalize(path).replace(/\/(SKILL\.md)?$/i, "");
  const isAbout = (pattern: string): boolean =>
    /^[+-]/.test(pattern) && plain(pattern.slice(1)) === plain(relativePath);
  const others = list?.filter((pattern) => !isAbout(pattern)) ?? [];
  if (list?.length === 0) return on ? { ...rest, [kind]: ["!**", `+${relativePath}`] } : entry;
  if (!on) return { ...rest, [kind]: [...others, `-${relativePath}`] };
  const isOnByDefault = entry.autoload !== false && others.every((pattern) => pattern.startsWith("-"));
  const patterns = isOnByDefault ? others : [...others, `+${relativePath}`];
  return { ...rest, ...(patterns.length > 0 && { [kind]: patterns }) };
}

/**
 * Switches a package, or some of its resources, in `scope`. If the package is the user's and the scope a project,
 * the project gets an `autoload: false` entry that only filters it.
 */
export async function setEnabled(
  context: PackageContext,
  scope: Scope,
  target: Pick<Declaration, "identity" | "entry" | "parsed">,
  on: boolean,
  resources?: ResourceTarget[],
): Promise<void> {
  const source = "path" in target.parsed && target.parsed.type !== "git" ? target.parsed.path : sourceOf(target.entry);
  await transact(context, scope, (state) => {
    const existing = [...state.declared.values()].find(({ identity }) => identity === target.identity);
    if (!existing && scope.name === "user") throw notInstalled(source);
    const { key, entry } =
      existing ?? declare({ source: withoutCredentials(source), autoload: false }, scope.name, scope.dir);
    const start: Entry = withFilters(entry);
    const edited =
      resources?.reduce((next, resource) => switchResource(next, resource, on), start) ?? switchPackage(start, on);
    const before = packageState(state, key);
    const hasFilters = Object.keys(filtersOf(edited)).length > 0;
    if (edited.autoload === false && !hasFilters) return { changes: [{ key, before, after: {} }] };
    return {
      changes: [{ key, before, after: { ...before, entry: Object.keys(edited).length > 1 ? edited : edited.source } }],
    };
  });
}

/** Switches files that belong to no package, through the scope's own lists of resources. Paths are absolute. */
export function setFilesEnabled(context: PackageContext, scope: Scope, files: ResourceTarget[], on: boolean): void {
  editSettings(context, scope, (settings) => {
    for (const { kind, path } of files) {
      const isAbout = (pattern: string): boolean =>
        /^[+-]/.test(pattern) && resolvePath(pattern.slice(1), scope.dir) === path;
      const written = isInside(dirname(scope.dir), path) ? relative(scope.dir, path).split(sep).join("/") : path;
      settings[kind] = [
        ...(settings[kind] ?? []).filter((pattern) => !isAbout(pattern)),
        `${on ? "+" : "-"}${written}`,
      ];
    }
  });
}
