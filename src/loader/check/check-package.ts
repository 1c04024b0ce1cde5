import { basename, dirname, join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { RESOURCE_KINDS } from "../../base/settings/types.ts";
import { listPackedFiles } from "../../registry/publish/packed-files.ts";
import type { PackageFolder } from "../../registry/types.ts";
import { isEmpty, type PackageContents, readContents } from "../discover/contents.ts";
import { findAt, startSearch } from "../discover/find.ts";
import { baseDirOf, noResourcesFault } from "../discover/package.ts";
import { checkExtensions, type TryLoading } from "./extensions.ts";
import { checkLayout } from "./layout.ts";
import { checkManifest } from "./manifest.ts";
import { checkPacking } from "./packing.ts";
import { checkTextResources } from "./resources.ts";
import { checkSecrets } from "./secrets.ts";
import { adopt, type Finding, type Subject } from "./subject.ts";

const DESCRIBES_ITS_FOLDER = /^(package\.json|skill\.md)$/i;

export interface CheckReport extends Subject {
  /** Sorted by file and line. */
  findings: Finding[];
}

/** A folder with a SKILL.md and no package.json. Its manifest is generated when it is packed. */
export function isBareSkill({ root, contents }: Subject): boolean {
  const [skill] = contents.files.skills;
  return !contents.manifest && !contents.plugin && skill?.path.toLowerCase() === join(root, "skill.md").toLowerCase();
}

/** A package, or else a folder such as `skills/` that holds resources of the one kind. */
function readSubject(folder: PackageFolder): PackageContents {
  const contents = readContents(folder);
  const kind = RESOURCE_KINDS.find((name) => name === basename(folder.root));
  if (kind && !contents.manifest && isEmpty(contents.files)) {
    const { defects, warnings } = contents;
    contents.files[kind] = findAt(startSearch(kind, { defects, warnings }), ".", folder.root) ?? [];
  }
  return contents;
}

function inOrder(findings: Finding[]): Finding[] {
  const unique = new Map(findings.map((finding) => [`${finding.path}:${finding.line}:${finding.message}`, finding]));
  return [...unique.values()].sort(({ path: a = "", line: x = 0 }, { path: b = "", line: y = 0 }) =>
    a === b ? x - y : a < b ? -1 : 1,
  );
}

/** Judges a package's folder, or one resource file, as its users would get it. Only `tryLoading` runs its code. */
export async function checkPackage(
  path: string,
  { agentDir, tryLoading }: { agentDir: string; tryLoading?: TryLoading },
): Promise<CheckReport> {
  if (!statIfPresent(path))
    throw new PierError("SOURCE_NOT_FOUND", `${path} does not exist`, { hint: "name a package's folder" });
  const folder = { source: path, root: realPath(DESCRIBES_ITS_FOLDER.test(basename(path)) ? dirname(path) : path) };
  const contents = readSubject(folder);
  const subject: Subject = { root: baseDirOf(folder.root), contents };
  const { root } = subject;
  if (root === folder.root && (contents.manifest || isBareSkill(subject))) {
    subject.packed = new Set(await listPackedFiles(root, contents.manifest?.data ?? {}));
  }
  const nothing = isEmpty(contents.files) && contents.defects.length === 0;
  const resourceFiles = RESOURCE_KINDS.flatMap((kind) => contents.files[kind].map((file) => file.path));
  const findings = [
    ...(nothing
      ? [adopt("manifest", { ...noResourcesFault(folder, contents), path: contents.manifest?.path ?? root }, "")]
      : []),
    ...contents.defects.map((defect) => adopt("manifest", defect, "correct it", "error")),
    ...contents.warnings.map((mistake) => adopt("manifest", mistake, "correct it")),
    ...checkManifest(subject),
    ...checkLayout(subject),
    ...checkPacking(subject),
    ...checkTextResources(subject),
    ...checkSecrets(subject.packed ? [...subject.packed].map((name) => join(root, name)) : resourceFiles),
    ...(await checkExtensions(subject, agentDir, tryLoading)),
  ];
  return { ...subject, findings: inOrder(findings) };
}
