import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { realPath, statIfPresent } from "./files.ts";

export const CONFIG_DIR_NAME = ".pi";

/** An absolute path from one that a user typed, which may begin with `~`. */
export function resolvePath(path: string, from: string = process.cwd()): string {
  return /^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : resolve(from, path);
}

/** `--agent-dir` works by setting the variable, so that child processes inherit it. */
export function getAgentDir(): string {
  return resolvePath(process.env.PI_CODING_AGENT_DIR || `~/${CONFIG_DIR_NAME}/agent`);
}

/** A path within Pier's own state. Everything else in the agent folder is shared with Pi. */
export function statePath(agentDir: string, ...parts: string[]): string {
  return join(agentDir, "pier", ...parts);
}

/** `dir` and each folder above it, nearest first. */
export function ancestors(dir: string): string[] {
  const parent = dirname(dir);
  return parent === dir ? [dir] : [dir, ...ancestors(parent)];
}

let installDir: string | undefined;

/** Where Pier is installed: the folder that holds `packages/`, `templates/`, `docs/` and `dist/`. */
export function getPackageDir(): string {
  installDir ??= ancestors(import.meta.dirname).find((dir) => existsSync(join(dir, "package.json"))) ?? process.cwd();
  return installDir;
}

export function findRepositoryRoot(cwd: string): string | undefined {
  return ancestors(cwd).find((dir) => existsSync(join(dir, ".git")));
}

/** The folders that may hold a project's files: `cwd` up to the repository's root, or `cwd` alone outside one. */
export function projectSearchPath(cwd: string): string[] {
  const root = findRepositoryRoot(cwd) ?? cwd;
  return ancestors(cwd).filter((dir) => isInside(root, dir));
}

/**
 * The nearest folder with a `.pi/`, or else where one would be created: the repository's root, or `cwd`.
 * A `.pi/` that holds the user's own configuration is not a project's.
 */
export function findProjectRoot(cwd: string, agentDir: string): string {
  const candidates = projectSearchPath(cwd).filter((dir) => !isPersonalRoot(dir, agentDir));
  const configured = candidates.find((dir) => statIfPresent(join(dir, CONFIG_DIR_NAME))?.isDirectory());
  return configured ?? candidates.at(-1) ?? cwd;
}

/** Whether `dir/.pi` is the user's own configuration. */
export function isPersonalRoot(dir: string, agentDir: string): boolean {
  if (realPath(dir) === realPath(homedir())) return true;
  const configDir = join(dir, CONFIG_DIR_NAME);
  return statIfPresent(configDir) ? realPath(configDir) === realPath(agentDir) : configDir === agentDir;
}

/** Matches a path with an empty, `.` or `..` part. */
export const UNTIDY_PATH = /(?:^|[/\\])\.{0,2}(?:[/\\]|$)/;

/** `path.relative`, which walks both paths letter by letter, with a short cut for a tidy path below `from`. */
export function relativePath(from: string, path: string): string {
  const rest = from !== "" && path.startsWith(from + sep) ? path.slice(from.length + 1) : "";
  return UNTIDY_PATH.test(rest) ? relative(from, path) : rest;
}

/** Whether `path` is `dir` or lies below it, by name. Pass real paths where links matter. */
export function isInside(dir: string, path: string): boolean {
  const route = relativePath(dir, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** A path for display, with the home folder as `~`. */
export function shortenPath(path: string): string {
  const home = homedir();
  return isAbsolute(path) && isInside(home, path) ? join("~", relative(home, path)) : path;
}
