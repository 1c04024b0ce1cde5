import { dirname } from "node:path";
import type { Command } from "commander";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { getAgentDir, shortenPath } from "../../base/paths.ts";
import { readSettingsFile } from "../../base/settings/file.ts";
import { type Place, projectConfigDir } from "../../loader/discover/top-level.ts";
import { isProjectTrusted } from "../../loader/trust/status.ts";
import type { PackageLists } from "../../registry/locate.ts";
import { projectScope, scopeStateDir, settingsPathOf, userScope } from "../../registry/scope.ts";
import type { Scope } from "../../registry/types.ts";

export interface ScopeOptions {
  local?: boolean;
  /** `--approve` or `--no-approve`. */
  approve?: boolean;
}

export function withScopeOptions(command: Command, local = "act on the project's packages, in .pi/"): Command {
  return command
    .option("-l, --local", local)
    .option("-a, --approve", "trust this project for this command")
    .option("--no-approve", "ignore this project for this command (also -na)");
}

export function currentPlace(): Place {
  return { cwd: process.cwd(), agentDir: getAgentDir() };
}

/** Undefined in the home folder, whose `.pi/` is the user's own. */
export function projectScopeAt(place: Place): Scope | undefined {
  const configDir = projectConfigDir(place);
  return configDir === undefined ? undefined : projectScope(dirname(configDir));
}

/** The one scope that a command writes to. */
export function targetScope({ local }: ScopeOptions, place: Place = currentPlace()): Scope {
  const scope = local ? projectScopeAt(place) : userScope(place.agentDir);
  if (scope) return scope;
  throw new PierError("NOT_A_PROJECT", `${shortenPath(place.cwd)} holds your own configuration, not a project's`, {
    hint: "leave out -l, or change to a project's folder",
  });
}

function declaresPackages(scope: Scope): boolean {
  try {
    return Boolean(readSettingsFile(settingsPathOf(scope)).packages?.length);
  } catch {
    return true;
  }
}

/** The project's scope if it is trusted, and the user's. `-l` asks for the project alone, trusted or not. */
export function scopesInForce(
  options: ScopeOptions,
  place: Place = currentPlace(),
): { scopes: Scope[]; skipped: Diagnostic[] } {
  if (options.local) return { scopes: [targetScope(options, place)], skipped: [] };
  const [user, project] = [userScope(place.agentDir), projectScopeAt(place)];
  if (!project || options.approve === false || !statIfPresent(project.dir)) return { scopes: [user], skipped: [] };
  if (isProjectTrusted({ ...place, override: options.approve })) return { scopes: [project, user], skipped: [] };
  const skipped: Diagnostic = {
    type: "warning",
    message: `skipped the packages in ${shortenPath(settingsPathOf(project))}: the project is not trusted as it is now`,
    hint: "run `pi trust`, or add -l to act on them without loading them",
  };
  return { scopes: [user], skipped: declaresPackages(project) ? [skipped] : [] };
}

export function packageListsOf(scopes: Scope[]): PackageLists {
  const lists: PackageLists = { user: [] };
  for (const scope of scopes) {
    const packages = readSettingsFile(settingsPathOf(scope)).packages ?? [];
    if (scope.name === "user") lists.user = packages;
    else lists.project = { root: dirname(scope.dir), packages };
  }
  return lists;
}

/** The history holds only what this user did, so a project's counts whether or not it is trusted. */
export function scopesWithHistory(options: ScopeOptions): Scope[] {
  const { scopes } = scopesInForce({ ...options, approve: options.approve ?? true });
  return scopes.filter((scope) => statIfPresent(scopeStateDir(getAgentDir(), scope)));
}
