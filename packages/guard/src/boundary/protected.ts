import { existsSync, readdirSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import {
  CONFIG_DIR_NAME,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  getPackageDir,
} from "@earendil-works/pi-coding-agent";
import { ancestors, findPackageConfig, isInside, listImportedFiles, realPath, statIfPresent } from "pier-agent";
import type { Policy } from "../policy.ts";

/** Folders that can be large, and in which no link leads to a setting or an extension. */
const BULK = new Set(["sessions", "pier", "npm", "git", "skills", "prompts", "themes", "node_modules", ".git"]);

/** People keep their configuration in a repository of dotfiles and link to it, and that may be the project. */
function linksIn(dir: string, depth = 3): string[] {
  if (depth === 0 || !statIfPresent(dir)?.isDirectory()) return [];
  return readdirSync(dir, { withFileTypes: true }).flatMap((child) => {
    const path = join(dir, child.name);
    const below = child.isFile() || BULK.has(child.name) ? [] : linksIn(path, depth - 1);
    return child.isSymbolicLink() ? [path, ...below] : below;
  });
}

/** From the working directory up to the project. A `.pi/` in any of them would take the place of the project's. */
function projectLevels({ project }: Policy, cwd: string): string[] {
  return ancestors(realPath(cwd)).filter((dir) => isInside(project, dir));
}

/** What makes git run a program, outside the sandbox, the next time that the user or Pier calls it. */
function gitControls(project: string): string[] {
  const git = join(project, ".git");
  const stats = statIfPresent(git);
  if (!stats?.isDirectory()) return stats ? [git] : [];
  return ["hooks", "config", "config.worktree", "commondir"].map((name) => join(git, name));
}

/** Extensions run with all of the user's rights, so changing one is as good as leaving the sandbox. */
function extensionCode(pi: ExtensionAPI, project: string): string[] {
  const store = realPath(join(getAgentDir(), "pier"));
  return pi.getExtensions().flatMap(({ path, sourceInfo: { origin, baseDir } }) => {
    if (!isAbsolute(path) || !existsSync(path) || isInside(store, realPath(path))) return [];
    const packageParts =
      origin === "package" && baseDir
        ? ["", "package.json", "extensions", "node_modules"].map((part) => join(baseDir, part))
        : [];
    const folders = [...packageParts, dirname(path)].filter((folder) => !isInside(realPath(folder), project));
    return [path, ...listImportedFiles(path, getAgentDir()), ...folders];
  });
}

/** What the agent may never change, as it is spelled: the links on the way to each matter as much as their ends. */
export function findProtectedPaths(pi: ExtensionAPI, policy: Policy, cwd: string): string[] {
  const levels = projectLevels(policy, cwd);
  const configDirs = [getAgentDir(), ...levels.map((dir) => join(dir, CONFIG_DIR_NAME))];
  const own = [
    ...configDirs,
    ...configDirs.flatMap((dir) => linksIn(dir)),
    // A nearer repository would end the search for `.pi/` early.
    ...levels.slice(0, -1).map((dir) => join(dir, ".git")),
    ...["dist", "node_modules", "package.json"].map((name) => join(getPackageDir(), name)),
    ...extensionCode(pi, policy.project),
  ];
  const launchers =
    policy.mode === "full" ? [] : [...gitControls(policy.project), ...levels.map((dir) => join(dir, ".mcp.json"))];
  return [...own, ...launchers, ...policy.protected, ...policy.hidden];
}

/** The files that decide whether the guard loads, and what it allows. Some of them may not exist. */
export function findRuleFiles(policy: Policy, ctx: ExtensionContext): string[] {
  const configDirs = [getAgentDir(), ...projectLevels(policy, ctx.cwd).map((dir) => join(dir, CONFIG_DIR_NAME))];
  const fixed = configDirs.flatMap((dir) =>
    ["settings.json", "pi-lock.json", "config/guard.yaml"].map((name) => join(dir, name)),
  );
  return [...fixed, ...findPackageConfig("guard", ctx).map(({ path }) => path)];
}
