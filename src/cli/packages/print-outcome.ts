import { formatError } from "../../base/errors.ts";
import { plainLine } from "../../base/plain-text.ts";
import type { Outcome, PackageOutcome } from "../../registry/operations/outcome.ts";
import type { Failure } from "../../registry/session.ts";
import { note, print, printDiagnostics, styled } from "../output.ts";
import { countResources } from "./count.ts";

export type Verbs = Record<PackageOutcome["action"], string>;

const VERBS: Verbs = { installed: "Installed", updated: "Updated", removed: "Removed", unchanged: "Unchanged" };

/** A package with its old and new versions. */
export function describeChange({ source, from, to }: PackageOutcome): string {
  const versions = from && to && from !== to ? `${from} -> ${to}` : (to ?? from ?? "");
  return plainLine(source.endsWith(`@${versions}`) ? source : `${source} ${versions}`);
}

function printPackage(outcome: PackageOutcome, verbs: Verbs): void {
  const { action, scope, added, removed, dependencies } = outcome;
  const remarks = [
    scope === "project" && "project",
    action === "installed" && countResources(added),
    outcome.note,
  ].filter(Boolean);
  const verb = styled(action === "unchanged" ? "dim" : "green", verbs[action]);
  print(verb, ` ${describeChange(outcome)}`, styled("dim", remarks.length > 0 ? ` (${remarks.join("; ")})` : ""));
  if (action !== "updated") return;
  for (const { kind, name } of added) print(styled("green", `  + ${kind.slice(0, -1)} ${plainLine(name)}`));
  for (const { kind, name } of removed) print(styled("red", `  - ${kind.slice(0, -1)} ${plainLine(name)}`));
  for (const line of dependencies) print(styled("dim", `  dependency ${plainLine(line)}`));
}

export function printFailures(failures: Failure[]): void {
  for (const { source, error } of failures) {
    const text = formatError(error);
    note(text.split("\n")[0]?.includes(source) ? text : text.replace(/^error: /, () => `error: ${source}: `));
  }
  if (failures.length > 0) process.exitCode = 1;
}

export function printOutcome({ packages, warnings, failures }: Outcome, verbs: Partial<Verbs> = {}): void {
  printDiagnostics(warnings);
  for (const outcome of packages) printPackage(outcome, { ...VERBS, ...verbs });
  printFailures(failures);
}
