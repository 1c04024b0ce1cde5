import { existsSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { plainLine } from "../../base/plain-text.ts";
import { redactUrlsInCode } from "../../base/redact.ts";
import { type PackageSource, RESOURCE_KINDS, type Settings } from "../../base/settings/types.ts";
import { isKnownSetting } from "../../base/settings/validate.ts";
import { visibleText } from "../../base/visible-escapes.ts";
import { posixRelative } from "../discover/folder.ts";
import { enabledOfKind } from "../discover/resource.ts";
import { topLevelResources } from "../discover/top-level.ts";
import { readProjectSettings } from "./covered-files.ts";
import { readTrustedTexts } from "./decisions.ts";
import { gatedPaths, locateProject, type Project } from "./project.ts";
import type { Snapshot } from "./snapshot.entry.ts";
import { snapshots, type TrustState, trustStatus } from "./status.ts";

const MAX_LISTED_TEXT_RESOURCES = 10;
const DIFF_TIME_LIMIT_MS = 500;
/** Settings that switch code on or off, or name a program to run or a place to write. */
const POTENT_SETTINGS = ["extensions", "shellPath", "shellCommandPrefix", "npmCommand", "externalEditor", "sessionDir"];

export interface TrustChange {
  path: string;
  type: "added" | "removed" | "modified";
  /** Unified hunks without a file header, or one line that says why there are none. */
  diff: string;
}

/** What a person needs to decide. All of its text is safe to print. */
export interface TrustReview {
  root: string;
  state: TrustState;
  /** What would run or load, one line each. */
  loads: string[];
  changes: TrustChange[];
  project: Project;
  /** The content under review. An answer applies to this, and not to what is on disk by then. */
  snapshot: Snapshot;
}

/** A filter is spelt out, since it can switch off one of the user's own packages, such as a permission gate. */
function describePackage(entry: PackageSource): string {
  if (typeof entry === "string") return `package ${entry}`;
  const { source, ...filters } = entry;
  return `package ${source}, filtered by ${JSON.stringify(filters)}`;
}

function describeLoads(project: Project, settings: Settings, snapshot: Snapshot): string[] {
  const nameOf = (path: string): string => posixRelative(project.root, path);
  const { resources } = topLevelResources("project", { ...project, settings });
  const listed = RESOURCE_KINDS.flatMap((kind) => {
    const lines = enabledOfKind(resources, kind).map(({ path }) => `${kind.slice(0, -1)} ${nameOf(path)}`);
    const hidden = kind === "extensions" ? [] : lines.splice(MAX_LISTED_TEXT_RESOURCES);
    return hidden.length > 0 ? [...lines, `${hidden.length} more ${kind}`] : lines;
  });
  const entryPoints = new Set(resources.map(({ realPath }) => nameOf(realPath)));
  const covered = Object.keys(snapshot.digests).filter((name) => !entryPoints.has(name));
  const configuration = covered.filter((name) => /^\.pi\/(mcp\.json|config\/)/.test(name));
  const code = covered.filter((name) => !/^\.pi\/(mcp\.json|config\/|settings\.json|pi-lock\.json)/.test(name));
  const more = code.splice(MAX_LISTED_TEXT_RESOURCES).length;
  const { packages = [], ...others } = settings;
  return [
    ...packages.map(describePackage),
    ...listed,
    ...code.map((name) => `code ${name}`),
    ...(more > 0 ? [`${more} more files of code`] : []),
    ...configuration.map((name) => `configuration ${name}`),
    ...gatedPaths(project).flatMap((path) => (path.endsWith(".md") ? `system prompt ${nameOf(path)}` : [])),
    ...Object.entries(others).map(([key, value]) =>
      POTENT_SETTINGS.includes(key) ? `setting ${key} = ${JSON.stringify(value)}` : `setting ${key}`,
    ),
  ].map((line) => plainLine(visible(line)));
}

/** Nothing may hide from a reviewer, so control characters are spelt out rather than dropped. */
function visible(text: string): string {
  return visibleText(redactUrlsInCode(text).replaceAll("\r\n", "\n"));
}

function hunks(before: string | undefined, after: string | undefined): string {
  if (before === undefined || after === undefined)
    return "(not shown: a binary file, a very large one, or a dependency)";
  const patch = createTwoFilesPatch("", "", visible(before), visible(after), "", "", {
    context: 3,
    timeout: DIFF_TIME_LIMIT_MS,
  });
  if (patch === undefined) return "(not shown: most of the file changed)";
  const start = patch.indexOf("\n@@");
  return start < 0 ? "(no visible difference)" : patch.slice(start + 1).trimEnd();
}

export function reviewProject(cwd: string, agentDir: string): TrustReview {
  const project = locateProject({ cwd, agentDir });
  const { state, decision, changed, snapshot = snapshots().takeSnapshot(project) } = trustStatus(project);
  const trustedTexts = changed.length > 0 ? readTrustedTexts(project) : {};
  const changes = changed.map((name): TrustChange => {
    const type = !snapshot.digests[name]
      ? "removed"
      : Object.hasOwn(decision?.digests ?? {}, name)
        ? "modified"
        : "added";
    if (type === "removed" && existsSync(join(project.root, name))) {
      return { path: plainLine(visible(name)), type, diff: "(the file is still there, but nothing loads it now)" };
    }
    const diff = hunks(type === "added" ? "" : trustedTexts[name], type === "removed" ? "" : snapshot.texts[name]);
    return { path: plainLine(visible(name)), type, diff };
  });
  const loads = describeLoads(project, readProjectSettings(project), snapshot);
  return { root: plainLine(project.root), state, loads, changes, project, snapshot };
}

/** Whether the project holds only text and preferences, and nothing that makes a program run. */
export function isInert({ project, snapshot }: TrustReview): boolean {
  const settings = readProjectSettings(project);
  // An unknown key is some package's setting, which may well name a command.
  const isPotent = (key: string): boolean =>
    key === "packages" || POTENT_SETTINGS.includes(key) || !isKnownSetting(key);
  const canRun = Object.entries(settings).some(([key, value]) => isPotent(key) && [value ?? []].flat().length > 0);
  return !canRun && Object.keys(snapshot.digests).every((name) => name === ".pi/settings.json");
}
