import { loadEntry } from "../../base/bundle.ts";
import { readSettingsFile, userSettingsPath } from "../../base/settings/file.ts";
import type { DefaultProjectTrust } from "../../base/settings/types.ts";
import type { Place } from "../discover/top-level.ts";
import { changedFiles, type Decision, readDecision } from "./decisions.ts";
import { gatedPaths, locateProject, type Project } from "./project.ts";
import type * as Snapshots from "./snapshot.entry.ts";

/** `empty`: nothing here needs trust. `new`: something does, and nobody has decided. */
export type TrustState = "empty" | "new" | "trusted" | "changed" | "distrusted";

export interface TrustStatus {
  state: TrustState;
  decision?: Decision;
  /** Taken only if there is a decision to compare it with. */
  snapshot?: Snapshots.Snapshot;
  changed: string[];
}

/** Hashing and the import graph are loaded only for a project that has something to hash. */
export const snapshots = (): typeof Snapshots => loadEntry("snapshot");

export function trustStatus(project: Project): TrustStatus {
  const decision = readDecision(project);
  if (!decision) return { state: gatedPaths(project).length > 0 ? "new" : "empty", changed: [] };
  if (!decision.trusted) return { state: "distrusted", decision, changed: [] };
  const snapshot = snapshots().takeSnapshot(project);
  const changed = changedFiles(decision, snapshot);
  if (changed.length === 0) return { state: "trusted", decision, snapshot, changed };
  const wasEditedByPier = JSON.stringify(readDecision(project)) !== JSON.stringify(decision);
  return wasEditedByPier ? trustStatus(project) : { state: "changed", decision, snapshot, changed };
}

/** Whether a state lets the project load with no question. `always` covers all but a saved "no". */
export function isTrustedState(state: TrustState, defaultTrust: DefaultProjectTrust | undefined): boolean {
  return state === "empty" || state === "trusted" || (defaultTrust === "always" && state !== "distrusted");
}

/** The answer for a command, which neither asks nor runs extensions. `override` is `--approve` or `--no-approve`. */
export function isProjectTrusted({ override, ...place }: Place & { override?: boolean }): boolean {
  if (override !== undefined) return override;
  const { state } = trustStatus(locateProject(place));
  return isTrustedState(state, readSettingsFile(userSettingsPath(place.agentDir)).defaultProjectTrust);
}
