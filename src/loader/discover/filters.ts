import { basename, dirname } from "node:path";
import { ancestors, resolvePath } from "../../base/paths.ts";
import { matchers, posixRelative } from "./folder.ts";
import { isSkillFile } from "./resource.ts";

type PathTest = (path: string) => boolean;

/** Whether an entry in a list of resources adjusts the list (`!glob`, `+path`, `-path`) rather than naming a source. */
export function isAdjustment(entry: string): boolean {
  return /^[!+-]/.test(entry);
}

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

/** A skill goes by its folder as well as by its file. */
function namesOf(path: string): string[] {
  return isSkillFile(path) ? [path, dirname(path)] : [path];
}

/** Matches the files that are one of `paths` or lie below one. */
function exactly(paths: string[], baseDir: string): PathTest {
  const targets = new Set(paths.map((path) => resolvePath(path, baseDir)));
  return (path) => targets.size > 0 && ancestors(path).some((above) => targets.has(above));
}

/** As `exactly`, with wildcards. A pattern without a slash also matches by name, at any depth. */
function matching(patterns: string[], baseDir: string): PathTest {
  const isListed = exactly(patterns, baseDir);
  const names = new Set(patterns);
  const globs = patterns.filter(isGlob).map((glob) => posixRelative(baseDir, resolvePath(glob, baseDir)));
  const isMatch = globs.length > 0 ? matchers().picomatch(globs, { dot: true }) : undefined;
  const matches = (path: string): boolean =>
    names.has(basename(path)) ||
    (isMatch !== undefined && [posixRelative(baseDir, path), basename(path), path].some((form) => isMatch(form)));
  return (path) => patterns.length > 0 && (isListed(path) || namesOf(path).some(matches));
}

/**
 * What the entries say about a file: on, off, or undefined if none mentions it. Whatever their order, `-path` beats
 * `+path`, which beats `!glob`, which beats a plain pattern.
 */
export function verdictOf(entries: string[], baseDir: string): (path: string) => boolean | undefined {
  const marked = (mark: string): string[] =>
    entries.filter((entry) => entry.startsWith(mark)).map((entry) => entry.slice(1));
  const rules: [PathTest, boolean][] = [
    [exactly(marked("-"), baseDir), false],
    [exactly(marked("+"), baseDir), true],
    [matching(marked("!"), baseDir), false],
    [
      matching(
        entries.filter((entry) => !isAdjustment(entry)),
        baseDir,
      ),
      true,
    ],
  ];
  return (path) => rules.find(([test]) => test(path))?.[1];
}

/** A package's filter: absent passes all, empty passes none, and a list of adjustments alone starts from all. */
export function packageFilter(entries: string[] | undefined, root: string): PathTest {
  if (!entries) return () => true;
  const verdict = verdictOf(entries, root);
  const unmentioned = entries.length > 0 && entries.every(isAdjustment);
  return (path) => verdict(path) ?? unmentioned;
}
