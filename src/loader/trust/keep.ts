import { basename, dirname, join, relative } from "node:path";
import { withFileLockSync } from "../../base/file-lock.ts";
import { realPath } from "../../base/files.ts";
import type { PlannedWrite } from "../../registry/types.ts";
import { posixRelative } from "../discover/folder.ts";
import type { Place } from "../discover/top-level.ts";
import { changedFiles, decisionPath, writeDecision } from "./decisions.ts";
import { locateProject, type Project } from "./project.ts";
import type { Snapshot } from "./snapshot.entry.ts";
import { snapshots, trustStatus } from "./status.ts";

/** Through links, one file can be covered under several names. */
function namesOf({ root, configDir = root }: Project, before: Snapshot, path: string): string[] {
  const target = realPath(path);
  const known = Object.keys(before.digests).filter((name) => realPath(join(root, name)) === target);
  const inConfigDir = join(configDir, relative(realPath(configDir), realPath(dirname(path))), basename(path));
  return [...known, posixRelative(root, target), posixRelative(root, inConfigDir)];
}

/** Every digest that the planned writes can give each file, including the files that new settings add or drop. */
function foresee(project: Project, before: Snapshot, planned: PlannedWrite[]): Record<string, string[]> {
  const { digestOf, takeSnapshot } = snapshots();
  const pending: Record<string, string[]> = Object.create(null);
  const allow = (name: string, digest = ""): void => {
    pending[name] = [...(pending[name] ?? []), digest];
  };
  const settingsPath = join(project.configDir ?? "", "settings.json");
  for (const { path, text } of planned) {
    for (const name of namesOf(project, before, path)) allow(name, digestOf(text));
    if (realPath(path) !== realPath(settingsPath)) continue;
    const { digests } = takeSnapshot(project, text);
    for (const name of Object.keys({ ...before.digests, ...digests })) {
      if (name in before.digests !== name in digests) allow(name, digests[name]);
    }
  }
  return pending;
}

/**
 * Makes Pier's own edit of a project. `write` makes the `planned` writes. A project that was trusted, or had nothing
 * to trust, is trusted after each of them; any other stays as it was. Only the planned content is accepted, so a
 * change that somebody else makes meanwhile is still noticed.
 */
export function keepTrust(place: Place, planned: PlannedWrite[], write: () => void): void {
  const project = locateProject(place);
  withFileLockSync(decisionPath(project), () => {
    const { state, decision, snapshot } = trustStatus(project);
    if (state !== "trusted" && state !== "empty") return write();
    const before = snapshot ?? { digests: Object.create(null), texts: {} };
    const settled = { trusted: true, unsaved: decision?.unsaved };
    const during = { ...settled, digests: before.digests, pending: foresee(project, before, planned) };
    writeDecision(project, during, before.texts);
    write();
    const after = snapshots().takeSnapshot(project);
    if (changedFiles(during, after).length === 0)
      writeDecision(project, { ...settled, digests: after.digests }, after.texts);
  });
}
