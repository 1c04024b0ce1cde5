import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import increment from "semver/functions/inc.js";
import sortDescending from "semver/functions/rsort.js";
import validVersion from "semver/functions/valid.js";
import { errorCode } from "../../base/errors.ts";
import { readNpmConfig } from "../npm/config.ts";
import { fetchPackument } from "../npm/packument.ts";

export const FIRST_VERSION = "0.1.0";
/** A registry shows these only if they are at the top of the package. */
const FRONT_PAGE = /^(readme|licen[sc]e)(\.|$)/i;
/** `pi pack` writes to the current folder, which is often the skill's. */
const EARLIER_TARBALL = /^[^/]+-\d+\.\d+\.\d+[^/]*\.tgz$/;

export interface SkillRelease {
  name: string;
  version: string;
  description: string;
  license?: string;
}

/** The patch release after the highest that the registry has. */
export async function nextVersion(name: string, registry?: string): Promise<string> {
  const config = { ...readNpmConfig(), ...(registry && { registry, [`${name.split("/")[0]}:registry`]: registry }) };
  try {
    const { versions } = await fetchPackument(config, name);
    const [highest] = sortDescending(Object.keys(versions).filter((version) => validVersion(version)));
    return (highest && increment(highest, "patch")) || FIRST_VERSION;
  } catch (error) {
    if (errorCode(error) === "NOT_FOUND") return FIRST_VERSION;
    throw error;
  }
}

/**
 * Builds a package around a skill in a temporary folder, which the caller removes. The skill goes under its own name,
 * where Pi finds it and the Agent Skills specification wants it. The author's folder is not written to.
 */
export function stageSkill(root: string, files: string[], skillName: string, release: SkillRelease): string {
  const staged = mkdtempSync(join(tmpdir(), "pier-skill-"));
  for (const file of files.filter((name) => !EARLIER_TARBALL.test(name))) {
    cpSync(join(root, file), join(staged, "skills", skillName, file.toLowerCase() === "skill.md" ? "SKILL.md" : file));
    if (FRONT_PAGE.test(file)) cpSync(join(root, file), join(staged, file));
  }
  const manifest = { ...release, keywords: ["pi-package"], pi: { skills: ["./skills"] } };
  writeFileSync(join(staged, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
  return staged;
}
