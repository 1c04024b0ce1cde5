import { join } from "node:path";
import { realPath } from "../base/files.ts";
import { CONFIG_DIR_NAME, statePath } from "../base/paths.ts";
import { digest } from "./digest.ts";
import type { Scope } from "./types.ts";

export function userScope(agentDir: string): Scope {
  return { name: "user", dir: agentDir };
}

export function projectScope(projectRoot: string): Scope {
  return { name: "project", dir: join(projectRoot, CONFIG_DIR_NAME) };
}

export function settingsPathOf(scope: Scope): string {
  return join(scope.dir, "settings.json");
}

export function lockPathOf(scope: Scope): string {
  return join(scope.dir, "pi-lock.json");
}

/** Where this machine keeps what it knows about a scope, such as its history. */
export function scopeStateDir(agentDir: string, scope: Scope): string {
  return statePath(agentDir, "scopes", scope.name === "user" ? "user" : digest(realPath(scope.dir)));
}

/** The flag that points a command at `scope`, for hints. */
export function scopeFlag(scope: Scope["name"] | "temporary"): string {
  return scope === "project" ? " -l" : "";
}
