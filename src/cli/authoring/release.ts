import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import validVersion from "semver/functions/valid.js";
import { PierError } from "../../base/errors.ts";
import { isJsonObject, type JsonObject } from "../../base/jsonc.ts";
import { getAgentDir } from "../../base/paths.ts";
import { plural } from "../../base/quantities.ts";
import { readSettingsFile, userSettingsPath } from "../../base/settings/file.ts";
import { formatSize } from "../../core/tools/truncate.ts";
import { type CheckReport, isBareSkill } from "../../loader/check/check-package.ts";
import { readFrontmatter, yamlValue } from "../../loader/parse/frontmatter.ts";
import { readResourceText } from "../../loader/parse/resource-file.ts";
import { stageSkill } from "../../registry/publish/bare-skill.ts";
import type { NpmRun } from "../../registry/publish/npm.ts";
import { listPackedFiles } from "../../registry/publish/packed-files.ts";
import { isPackageName } from "../../registry/source.ts";
import { print, styled } from "../output.ts";
import { countOf, printReport, runCheck } from "./check-report.ts";

const MAX_LISTED_FILES = 100;

/** A checked package, ready for npm. */
export interface Release {
  name: string;
  version: string;
  /** What npm packs: the author's folder, or the one staged around a bare skill. */
  dir: string;
  manifest: JsonObject;
  /** npm runs in the author's folder either way, so that an `.npmrc` there applies. */
  npm: NpmRun;
}

export interface ReleaseOptions {
  /** The package name for a bare skill. */
  name?: string;
  /** The version for a bare skill that has no `metadata.version`. */
  defaultVersion(name: string): string | Promise<string>;
}

/** The specification's own example is `version: "1.0"`. Without quotes, YAML would turn 1.10 into 1.1. */
function toSemver(written: unknown): string | null {
  return typeof written === "string" ? validVersion(written.replace(/^\d+\.\d+$/, "$&.0")) : null;
}

async function stageBareSkill(
  { root, contents, packed = new Set() }: CheckReport,
  options: ReleaseOptions,
): Promise<Omit<Release, "npm">> {
  const path = contents.files.skills[0]?.path ?? "";
  const frontmatter = readFrontmatter(readResourceText(path));
  const skillName = frontmatter.word("name") ?? "";
  const name = options.name ?? skillName;
  if (!isPackageName(name) || name !== name.toLowerCase()) {
    throw new PierError("INVALID_NAME", `"${name}" is not a valid npm package name`, { hint: "pass one with --name" });
  }
  const field = frontmatter.fields.get("metadata");
  const metadata = field && yamlValue(field);
  const written = isJsonObject(metadata) ? metadata.version : undefined;
  const version = written === undefined ? await options.defaultVersion(name) : toSemver(written);
  if (!version) {
    throw new PierError("INVALID_VERSION", `${path}:${field?.line}: "metadata.version" is not a semantic version`, {
      hint: 'write it as "1.0.0"',
    });
  }
  const manifest = {
    name,
    version,
    description: frontmatter.text("description") ?? "",
    license: frontmatter.text("license"),
  };
  return { name, version, manifest, dir: stageSkill(root, [...packed], skillName, manifest) };
}

function ownRelease({ root, contents }: CheckReport, options: ReleaseOptions): Omit<Release, "npm"> {
  const manifest = contents.manifest?.data;
  if (typeof manifest?.name !== "string" || typeof manifest.version !== "string") {
    throw new PierError("NO_MANIFEST", `${root} has no package.json with a name and a version`, {
      hint: "run `npm init` there; only a folder with a SKILL.md can do without",
    });
  }
  if (options.name)
    throw new PierError("INVALID_OPTION", "--name is for a folder without a package.json", {
      hint: 'change "name" in package.json',
    });
  return { name: manifest.name, version: manifest.version, manifest, dir: root };
}

async function printContents({ name, version, dir, manifest }: Release): Promise<void> {
  const files = (await listPackedFiles(dir, manifest)).map((file) => ({ file, size: statSync(join(dir, file)).size }));
  const total = files.reduce((sum, { size }) => sum + size, 0);
  print("\n", styled("bold", `${name}@${version}`), `: ${plural(files.length, "file")}, ${formatSize(total)}`);
  for (const { file, size } of files.slice(0, MAX_LISTED_FILES))
    print(styled("dim", formatSize(size).padStart(9)), `  ${file}`);
  if (files.length > MAX_LISTED_FILES) print(`${" ".repeat(11)}and ${files.length - MAX_LISTED_FILES} more`);
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  if (bundled) print(`Bundled as well: ${Array.isArray(bundled) ? bundled.join(", ") : "all dependencies"}`);
  print();
}

/** Checks the package at `path`, shows what is in it, and hands it to `ship`. A check with errors stops here. */
export async function withRelease(
  path: string,
  options: ReleaseOptions,
  ship: (release: Release) => Promise<void>,
): Promise<void> {
  const { npmCommand } = readSettingsFile(userSettingsPath(getAgentDir()));
  const report = await runCheck(path);
  printReport(report);
  if (countOf(report, "error") > 0) {
    throw new PierError("CHECK_FAILED", "the package has errors, so nothing was packed or published", {
      hint: "fix them and try again",
    });
  }
  const isStaged = isBareSkill(report);
  const prepared = isStaged ? await stageBareSkill(report, options) : ownRelease(report, options);
  const release = { ...prepared, npm: { command: npmCommand, cwd: report.root } };
  try {
    await printContents(release);
    await ship(release);
  } finally {
    if (isStaged) rmSync(release.dir, { recursive: true, force: true });
  }
}
