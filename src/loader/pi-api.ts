import { join } from "node:path";
import { statIfPresent } from "../base/files.ts";
import { findProjectRoot } from "../base/paths.ts";
import { isTrustedInProcess } from "../base/settings/process-trust.ts";
import type { PathMetadata } from "../core/resources.ts";
import { type Discovery, rankResources } from "./discover/resource.ts";
import { type Place, projectConfigDir, resourcesAt } from "./discover/top-level.ts";
import { loadNamed } from "./parse/load-named.ts";
import { parseSkill } from "./parse/markdown-resources.ts";
import type { LoadedSkills } from "./resource-options.ts";

function skillsIn(dir: string, metadata: Omit<PathMetadata, "origin">): Discovery[] {
  return statIfPresent(dir)
    ? [resourcesAt("skills", [dir], dir, { ...metadata, origin: "top-level", baseDir: dir })]
    : [];
}

function parseAll(found: Discovery[]): LoadedSkills {
  const { items, diagnostics } = loadNamed(rankResources(found.flatMap(({ resources }) => resources)), parseSkill);
  return { skills: items, diagnostics: [...found.flatMap((part) => part.diagnostics), ...diagnostics] };
}

export function loadSkillsFromDir({ dir, source }: { dir: string; source: string }): LoadedSkills {
  return parseAll(skillsIn(dir, { source, scope: source === "user" || source === "project" ? source : "temporary" }));
}

/** The skills at `skillPaths` and, with `includeDefaults`, in the user's folder and a trusted project's. */
export function loadSkills(options: Place & { skillPaths: string[]; includeDefaults: boolean }): LoadedSkills {
  const { cwd, agentDir, skillPaths, includeDefaults } = options;
  const projectDir = isTrustedInProcess(findProjectRoot(cwd, agentDir)) && projectConfigDir(options);
  return parseAll([
    resourcesAt("skills", skillPaths, cwd, { source: "local", scope: "temporary", origin: "top-level" }),
    ...(includeDefaults && projectDir
      ? skillsIn(join(projectDir, "skills"), { source: "local", scope: "project" })
      : []),
    ...(includeDefaults ? skillsIn(join(agentDir, "skills"), { source: "local", scope: "user" }) : []),
  ]);
}
