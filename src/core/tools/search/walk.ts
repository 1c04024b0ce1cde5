import { type Dirent, readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { setImmediate } from "node:timers/promises";
import ignore, { type Ignore } from "ignore";
import picomatch from "picomatch";
import { readText, statIfPresent } from "../../../base/files.ts";
import { projectSearchPath } from "../../../base/paths.ts";

/** Later files overrule earlier ones. */
const IGNORE_FILES = [".git/info/exclude", ".gitignore", ".ignore"];
const SLICE_MS = 20;

/** One folder's ignore rules. A path relative to the walk becomes theirs by dropping `strip` characters and adding `prefix`. */
interface Rules {
  matcher: Ignore;
  prefix: string;
  strip: number;
}

export interface WalkEntry {
  /** Relative to the root, with forward slashes. A folder's ends with one. */
  path: string;
  isFile: boolean;
}

export function toPosix(path: string): string {
  return path.replaceAll(sep, "/");
}

/** A glob matches the end of a path, so `*.ts` and `lib/*.ts` are found at any depth. `!` inverts it. */
export function matchGlob(glob: string): (path: string) => boolean {
  const isInverted = glob.startsWith("!");
  const pattern = isInverted ? glob.slice(1) : glob;
  const matches = picomatch(/^\.?\//.test(pattern) ? pattern.replace(/^\.?\//, "") : `**/${pattern}`, { dot: true });
  return (path) => matches(path) !== isInverted;
}

function readRules(dir: string, place: Omit<Rules, "matcher">): Rules[] {
  const files = IGNORE_FILES.map((name) => join(dir, name)).filter((path) => statIfPresent(path)?.isFile());
  return files.length > 0
    ? [
        {
          matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(files.map(readText).join("\n")),
          ...place,
        },
      ]
    : [];
}

function isIgnored(path: string, nearestFirst: Rules[]): boolean {
  for (const { matcher, prefix, strip } of nearestFirst) {
    const { ignored, unignored } = matcher.test(prefix + path.slice(strip));
    if (ignored || unignored) return ignored;
  }
  return false;
}

function* visit(root: string, folder: string, inherited: Rules[]): Generator<WalkEntry> {
  const dir = join(root, folder);
  let children: Dirent[];
  let rules = inherited;
  try {
    children = readdirSync(dir, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    const mayHaveRules = children.some(({ name }) => name.startsWith("."));
    if (mayHaveRules) rules = [...readRules(dir, { prefix: "", strip: folder.length }), ...inherited];
  } catch (error) {
    // One unreadable folder should not end a search.
    if (folder === "") throw error;
    return;
  }
  for (const child of children) {
    const path = `${folder}${child.name}${child.isDirectory() ? "/" : ""}`;
    if (child.name === ".git" || isIgnored(path, rules)) continue;
    yield { path, isFile: child.isFile() };
    if (child.isDirectory()) yield* visit(root, path, rules);
  }
}

/** Everything under `root` that git would not ignore, in order of name. Links are listed and not followed. */
export async function* walk(root: string, signal?: AbortSignal): AsyncGenerator<WalkEntry> {
  const inherited = projectSearchPath(root)
    .slice(1)
    .flatMap((dir) => readRules(dir, { prefix: `${toPosix(relative(dir, root))}/`, strip: 0 }))
    // Naming an ignored folder is a request to search it.
    .filter(({ matcher, prefix }) => !matcher.ignores(prefix));
  let sliceEnd = 0;
  for (const entry of visit(root, "", inherited)) {
    if (Date.now() > sliceEnd) {
      await setImmediate();
      signal?.throwIfAborted();
      sliceEnd = Date.now() + SLICE_MS;
    }
    yield entry;
  }
}
