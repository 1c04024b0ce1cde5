import { dirname, resolve } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorMessage } from "../../base/errors.ts";
import { isInside, resolvePath } from "../../base/paths.ts";
import type { ResourceKind } from "../../base/settings/types.ts";
import { readFrontmatter } from "../parse/frontmatter.ts";
import { readResourceText } from "../parse/resource-file.ts";
import { isAdjustment, isGlob, verdictOf } from "./filters.ts";
import {
  entryAt,
  type FolderEntry,
  type IgnoreRules,
  isHidden,
  listVisible,
  matchers,
  posixRelative,
  walk,
} from "./folder.ts";
import { type Defect, declaredLists, type Manifest, placeIn, readManifest } from "./manifest.ts";
import { type FoundFile, isSkillFile, severityOf } from "./resource.ts";

/** One look for one kind of resource, which collects its faults as it goes. */
export interface Search {
  kind: ResourceKind;
  defects: Defect[];
  warnings: Diagnostic[];
  /** The real folders entered so far, so that links cannot lead in circles. */
  entered: Set<string>;
  /** The conventional folders of a user or project hold templates and themes at their top only. */
  shallow?: boolean;
  /** Other agents keep notes at the top of `.agents/skills`, so there a loose file is a skill only further down. */
  sharedFolder?: boolean;
}

export function startSearch(kind: ResourceKind, options: Partial<Search> = {}): Search {
  return { kind, defects: [], warnings: [], entered: new Set(), ...options };
}

const SUFFIX: Record<ResourceKind, RegExp> = {
  extensions: /(?<!\.d)\.[cm]?[jt]sx?$/,
  skills: /\.md$/i,
  prompts: /\.md$/i,
  themes: /\.json$/i,
};
/** As in Pi, other suffixes have to be named, so an `.mjs` file beside an extension can be its helper. */
const CONVENTIONAL_EXTENSION = /(?<!\.(d|test|spec))\.[jt]s$/;
const INDEX_FILES = ["index.ts", "index.js", "index.mts", "index.mjs"];

/** A Markdown file that is not called SKILL.md is a skill only if it describes itself. */
function isLooseSkill({ name, path }: FolderEntry): boolean {
  if (!SUFFIX.skills.test(name) || /^readme\./i.test(name)) return false;
  try {
    return readFrontmatter(readResourceText(path)).text("description") !== undefined;
  } catch {
    // Frontmatter was attempted, so the loader should say what is wrong with it.
    return true;
  }
}

function fits(kind: ResourceKind, file: FolderEntry): boolean {
  return kind === "skills" ? isSkillFile(file.name) || isLooseSkill(file) : SUFFIX[kind].test(file.name);
}

export function findIndex(entries: FolderEntry[]): FolderEntry | undefined {
  return INDEX_FILES.map((index) => entries.find(({ name, isFolder }) => name === index && !isFolder)).find(Boolean);
}

export function findSkillFile(entries: FolderEntry[]): FolderEntry | undefined {
  return entries.find(({ name, isFolder }) => !isFolder && isSkillFile(name));
}

/** The entry points of a folder that is one extension: what its manifest names, or its index. */
function ownEntryPoints(search: Search, folder: FoundFile, entries: FolderEntry[]): FoundFile[] | undefined {
  const manifest = readManifest(folder.path, search.defects);
  const listed = declaredLists(manifest, search.defects)?.extensions;
  if (manifest && listed && !search.entered.has(manifest.path)) return findDeclared(search, manifest, listed);
  const index = findIndex(entries);
  return index && [index];
}

function findInFolder(search: Search, folder: FoundFile, inherited: IgnoreRules, isTop: boolean): FoundFile[] {
  const { kind } = search;
  if (!isTop && search.entered.has(folder.realPath)) return [];
  search.entered.add(folder.realPath);
  try {
    const { entries, rules } = listVisible(folder, inherited);
    const collect = (accept: (file: FolderEntry) => boolean, descend = true): FoundFile[] =>
      entries.flatMap((entry) => {
        if (entry.isFolder) return descend ? findInFolder(search, entry, rules, false) : [];
        return accept(entry) ? [entry] : [];
      });
    if (kind === "extensions") {
      return (
        ownEntryPoints(search, folder, entries) ??
        (isTop ? collect(({ name }) => CONVENTIONAL_EXTENSION.test(name)) : [])
      );
    }
    if (kind !== "skills") return collect((file) => fits(kind, file), !search.shallow);
    const skill = findSkillFile(entries);
    return skill ? [skill] : collect((file) => isTop !== Boolean(search.sharedFolder) && isLooseSkill(file));
  } catch (error) {
    search.defects.push({ type: severityOf(kind), kind, path: folder.path, message: errorMessage(error) });
    return [];
  }
}

function expandGlob(pattern: string, baseDir: string): FolderEntry[] {
  const { picomatch } = matchers();
  const { base, glob } = picomatch.scan(pattern.replace(/\/+$/, ""));
  const top = entryAt(resolvePath(base, baseDir));
  if (!glob || !top?.isFolder) return [];
  const isMatch = picomatch(glob);
  const depth = glob.includes("**") ? undefined : glob.split("/").length;
  return [...walk(top, (entry) => !isHidden(entry), depth)].filter(({ path }) =>
    isMatch(posixRelative(top.path, path)),
  );
}

/** The resources at a path or glob. Undefined if a path names nothing. */
export function findAt(search: Search, pathOrGlob: string, baseDir: string): FoundFile[] | undefined {
  const entry = entryAt(resolvePath(pathOrGlob, baseDir));
  if (entry) return entry.isFolder ? findInFolder(search, entry, [], true) : [entry];
  if (!isGlob(pathOrGlob)) return undefined;
  return expandGlob(pathOrGlob, baseDir).flatMap((match) => {
    if (match.isFolder) return findInFolder(search, match, [], search.kind !== "skills");
    return fits(search.kind, match) ? [match] : [];
  });
}

/** The resources that a manifest lists at `keys`, less those that the list itself excludes. */
export function findDeclared(
  search: Search,
  manifest: Manifest,
  list: string[],
  root = dirname(manifest.path),
  keys = ["pi", search.kind],
): FoundFile[] {
  const { kind } = search;
  search.entered.add(manifest.path);
  const files = list.flatMap((entry, index) => {
    if (isAdjustment(entry)) return [];
    const report = (problem: string, hint: string): Diagnostic => {
      const message = `"${keys.join(".")}" lists ${entry}, which ${problem}`;
      return { type: severityOf(kind), message, hint, ...placeIn(manifest, [...keys, index]) };
    };
    if (!isInside(root, resolvePath(entry, root))) {
      search.defects.push({ ...report("is outside the package", "move it into the package"), kind });
      return [];
    }
    const found = findAt(search, entry, resolve(root));
    if (!found)
      search.defects.push({ ...report("does not exist", "correct the path, or build the package first"), kind });
    else if (found.length === 0 && isGlob(entry)) {
      search.warnings.push({ ...report("matches nothing", "correct or remove the pattern"), type: "warning" });
    }
    return found ?? [];
  });
  const verdict = verdictOf(list.filter(isAdjustment), root);
  return files.filter(({ path }) => verdict(path) ?? true);
}
