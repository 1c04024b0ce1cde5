import { readdirSync } from "node:fs";
import { sep } from "node:path";
import type { Ignore } from "ignore";
import { loadEntry } from "../../base/bundle.ts";
import { readText, realPath, statIfPresent } from "../../base/files.ts";
import { relativePath } from "../../base/paths.ts";
import type * as Matchers from "./matchers.entry.ts";
import type { FoundFile } from "./resource.ts";

const IGNORE_FILES = [".gitignore", ".ignore", ".fdignore"];

export interface FolderEntry extends FoundFile {
  name: string;
  isFolder: boolean;
}

/** The patterns of the ignore files met on the way down, each with the folder that it applies from. */
export type IgnoreRules = { dir: string; patterns: Ignore }[];

export const matchers = (): typeof Matchers => loadEntry("matchers");

/** A relative path with forward slashes, as patterns and manifests write it. */
export function posixRelative(from: string, path: string): string {
  return relativePath(from, path).replaceAll(sep, "/");
}

/** The file or folder at `path`. Undefined if it is neither, or is a link that leads nowhere. */
export function entryAt(path: string): FolderEntry | undefined {
  const stats = statIfPresent(path);
  if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
  return { name: path.slice(path.lastIndexOf(sep) + 1), path, realPath: realPath(path), isFolder: stats.isDirectory() };
}

/** A folder's files and folders, with links followed, sorted the same way on every machine. */
export function listFolder(folder: FoundFile): FolderEntry[] {
  const entries = readdirSync(folder.path, { withFileTypes: true }).flatMap((entry): FolderEntry | never[] => {
    const { name } = entry;
    const path = folder.path + sep + name;
    if (entry.isSymbolicLink()) return entryAt(path) ?? [];
    const isFolder = entry.isDirectory();
    return isFolder || entry.isFile() ? { name, path, realPath: folder.realPath + sep + name, isFolder } : [];
  });
  return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
}

export function isHidden({ name }: FolderEntry): boolean {
  return name.startsWith(".") || name === "node_modules";
}

function isIgnored(entry: FolderEntry, rules: IgnoreRules): boolean {
  for (const { dir, patterns } of rules.toReversed()) {
    const { ignored, unignored } = patterns.test(posixRelative(dir, entry.path) + (entry.isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** `listFolder` without dot files, `node_modules` and what ignore files name, and the rules for the folders below. */
export function listVisible(folder: FoundFile, inherited: IgnoreRules): { entries: FolderEntry[]; rules: IgnoreRules } {
  const all = listFolder(folder);
  const texts = all
    .filter(({ name, isFolder }) => !isFolder && IGNORE_FILES.includes(name))
    .map(({ path }) => readText(path));
  const own = texts.length > 0 ? [{ dir: folder.path, patterns: matchers().ignore().add(texts.join("\n")) }] : [];
  const rules = [...inherited, ...own];
  return { entries: all.filter((entry) => !isHidden(entry) && !isIgnored(entry, rules)), rules };
}

/** Everything below `folder` that `accept` passes, to `depth` levels. Each real folder is entered once. */
export function* walk(
  folder: FoundFile,
  accept: (entry: FolderEntry) => boolean,
  depth = Number.POSITIVE_INFINITY,
  entered = new Set<string>(),
): Generator<FolderEntry> {
  if (depth === 0 || entered.has(folder.realPath)) return;
  entered.add(folder.realPath);
  for (const entry of listFolder(folder).filter(accept)) {
    yield entry;
    if (entry.isFolder) yield* walk(entry, accept, depth - 1, entered);
  }
}
