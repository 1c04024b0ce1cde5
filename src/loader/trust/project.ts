import { existsSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../base/files.ts";
import { findProjectRoot } from "../../base/paths.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { type Place, projectConfigDir, sharedSkillFolders } from "../discover/top-level.ts";

/** Settings in the wide sense: trust is bound to every byte of these files and folders in `.pi/`. */
export const CONFIGURATION = ["settings.json", "pi-lock.json", "mcp.json", "config"];
export const PROMPT_FILES = ["SYSTEM.md", "APPEND_SYSTEM.md"];

export interface Project extends Place {
  /** The real path of the folder that holds `.pi/`. Decisions are filed under it. */
  root: string;
  /** Undefined where `.pi/` is the user's own configuration. */
  configDir?: string;
}

export function locateProject({ cwd, agentDir }: Place): Project {
  const place = { cwd: realPath(cwd), agentDir };
  return { ...place, root: findProjectRoot(place.cwd, agentDir), configDir: projectConfigDir(place) };
}

/** The files and folders here that need trust to have any effect. */
export function gatedPaths({ configDir, cwd }: Project): string[] {
  const names = [...CONFIGURATION, ...RESOURCE_KINDS, ...PROMPT_FILES];
  const own = configDir && existsSync(configDir) ? names.map((name) => join(configDir, name)) : [];
  return [...own, ...sharedSkillFolders("project", cwd)].filter(existsSync);
}
