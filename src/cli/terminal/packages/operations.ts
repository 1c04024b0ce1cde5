import { formatDiagnostic } from "../../../base/diagnostics.ts";
import { formatError, PierError } from "../../../base/errors.ts";
import { findDeclared } from "../../../registry/operations/find.ts";
import type { Outcome, PackageOutcome } from "../../../registry/operations/outcome.ts";
import { setEnabled, setFilesEnabled } from "../../../registry/operations/switch.ts";
import { readState } from "../../../registry/state.ts";
import type { PackageContext, Scope } from "../../../registry/types.ts";
import { describeChange } from "../../packages/print-outcome.ts";
import type { ResourceReport } from "../../packages/report.ts";
import type { Listed } from "./catalogue.ts";

/** What an operation has to say, a line at a time. */
export type Remark = { text: string; tone: "success" | "muted" | "warning" | "error" };
export type Operation = (context: PackageContext) => Promise<Remark[]>;

type Verbs = Partial<Record<PackageOutcome["action"], string>>;

const VERBS = { installed: "Installed", updated: "Updated", removed: "Removed", unchanged: "Unchanged:" };

function remarksOn({ packages, warnings, failures }: Outcome, verbs: Verbs = {}): Remark[] {
  const changed = packages.filter(({ action }) => action !== "unchanged");
  const describe = (outcome: PackageOutcome): Remark[] => {
    const { action, note, added, removed } = outcome;
    const resources = [...added.map(({ name }) => `+${name}`), ...removed.map(({ name }) => `-${name}`)];
    const details = [note, action === "updated" && resources.join(" ")].filter(Boolean).join("; ");
    const text = `${verbs[action] ?? VERBS[action]} ${describeChange(outcome)}${details && ` (${details})`}`;
    return [{ text, tone: action === "unchanged" ? "muted" : "success" }];
  };
  const isLong = packages.length > 1 && changed.length < packages.length;
  return [
    ...(isLong ? changed : packages).flatMap(describe),
    ...(isLong ? [{ text: `${packages.length - changed.length} unchanged`, tone: "muted" } as const] : []),
    ...warnings.map((warning): Remark => ({ text: formatDiagnostic(warning), tone: "warning" })),
    ...failures.map(({ source, error }): Remark => ({ text: `${source}: ${formatError(error)}`, tone: "error" })),
  ];
}

export const install =
  (scope: Scope, source: string): Operation =>
  async (context) =>
    remarksOn(
      await (await import("../../../registry/operations/install.ts")).installPackages(context, scope, [source]),
    );

export const update =
  (scopes: Scope[], names: string[] = []): Operation =>
  async (context) =>
    remarksOn(
      await (await import("../../../registry/operations/update.ts")).updatePackages(context, scopes, { names }),
    );

export const remove =
  (scope: Scope, source: string): Operation =>
  async (context) =>
    remarksOn(await (await import("../../../registry/operations/remove.ts")).removePackages(context, scope, [source]));

export const rollBack =
  (scopes: Scope[], source?: string): Operation =>
  async (context) => {
    const outcome = await (await import("../../../registry/operations/rollback.ts")).rollBack(context, scopes, source);
    return remarksOn(outcome, { installed: "Restored", updated: "Rolled back" });
  };

/** Switches `resources`, or all of `item`. With a project as `target`, a personal package is switched there only. */
export const switchTo =
  (on: boolean, item: Listed, target: Scope, resources?: ResourceReport[]): Operation =>
  async (context) => {
    const scope = target.name === "project" ? target : item.scope;
    if (item.source) {
      await setEnabled(context, scope, findDeclared(context, [readState(item.scope)], item.source), on, resources);
    } else if (scope.name === item.scope.name) {
      setFilesEnabled(context, scope, resources ?? item.resources, on);
    } else {
      throw new PierError("PERSONAL_RESOURCE", "your own files cannot be switched for one project", {
        hint: "press Tab to change your own settings",
      });
    }
    return [];
  };

/** Installs what the scope declares and the store lacks. */
export const sync =
  (scope: Scope): Operation =>
  async (context) =>
    remarksOn(await (await import("../../../registry/operations/sync.ts")).syncScope(context, scope, {}));
