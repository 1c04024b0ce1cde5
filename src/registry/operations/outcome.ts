import type { Diagnostic } from "../../base/diagnostics.ts";
import { redactUrls } from "../../base/redact.ts";
import { RESOURCE_KINDS, type ResourceKind, sourceOf } from "../../base/settings/types.ts";
import { type Change, isSameState } from "../history.ts";
import { describeVersion, type LockedPackage } from "../lock/types.ts";
import type { Failure } from "../session.ts";
import type { Inspection, ScopeName } from "../types.ts";

export interface ResourceName {
  kind: ResourceKind;
  name: string;
}

/** What an operation did to one package, or in a dry run would do. */
export interface PackageOutcome {
  source: string;
  scope: ScopeName;
  action: "installed" | "updated" | "removed" | "unchanged";
  /** Versions, as `describeVersion` writes them. */
  from?: string;
  to?: string;
  added: ResourceName[];
  removed: ResourceName[];
  /** Such as `zod 3.25.0 -> 4.1.0`. */
  dependencies: string[];
  note?: string;
}

export interface Outcome {
  packages: PackageOutcome[];
  warnings: Diagnostic[];
  /** Packages that were left as they were while the others went ahead. */
  failures: Failure[];
}

/** One package's part in a plan. */
export interface Step {
  change: Change;
  outcome: PackageOutcome;
}

function resourceNames(inspection: Inspection | undefined): ResourceName[] {
  return RESOURCE_KINDS.flatMap((kind) => inspection?.resources[kind].map((name) => ({ kind, name })) ?? []);
}

export function compareResources(
  before: Inspection | undefined,
  after: Inspection | undefined,
): Pick<PackageOutcome, "added" | "removed"> {
  const missingFrom = (other: Inspection | undefined, inspection: Inspection | undefined): ResourceName[] => {
    const known = new Set(resourceNames(other).map(({ kind, name }) => `${kind} ${name}`));
    return resourceNames(inspection).filter(({ kind, name }) => !known.has(`${kind} ${name}`));
  };
  return { added: missingFrom(before, after), removed: missingFrom(after, before) };
}

export function compareDependencies(before: LockedPackage | undefined, after: LockedPackage | undefined): string[] {
  const folders = new Set(Object.keys({ ...before?.dependencies, ...after?.dependencies }));
  return [...folders].sort().flatMap((folder) => {
    const [old, next] = [before?.dependencies?.[folder], after?.dependencies?.[folder]];
    if (old?.integrity === next?.integrity && old?.commit === next?.commit) return [];
    const name = folder.replace(/^node_modules\//, "").replaceAll("/node_modules/", " > ");
    return `${name} ${old ? describeVersion(old) : "(new)"} -> ${next ? describeVersion(next) : "(removed)"}`;
  });
}

/** What a change amounts to, going by settings and lock alone. */
export function outcomeOf({ key, before, after }: Change, scope: ScopeName): PackageOutcome {
  const entry = after.entry ?? before.entry;
  const isNew = !before.entry || (!before.locked && after.locked);
  const isSame = isSameState(before, after);
  return {
    source: entry ? redactUrls(sourceOf(entry)) : key,
    scope,
    action: isSame ? "unchanged" : !after.entry ? "removed" : isNew ? "installed" : "updated",
    ...(before.locked && { from: describeVersion(before.locked) }),
    ...(after.locked && { to: describeVersion(after.locked) }),
    added: [],
    removed: [],
    dependencies: before.locked && after.locked ? compareDependencies(before.locked, after.locked) : [],
  };
}

export function planOf(steps: Step[]): { changes: Change[]; packages: PackageOutcome[] } {
  return { changes: steps.map(({ change }) => change), packages: steps.map(({ outcome }) => outcome) };
}
