import { type Plan, transact } from "../commit.ts";
import { type Change, unfinishedRecord } from "../history.ts";
import { declarationOf, packageState, type ScopeState } from "../state.ts";
import type { PackageContext, Scope } from "../types.ts";
import { matchDeclared, matchPackages, notInstalled } from "./find.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

function removalOf(context: PackageContext, state: ScopeState, name: string): Change | undefined {
  const key = (state.invalid.find((entry) => entry.key === name) ?? matchDeclared(context, [state], name)[0])?.key;
  return key === undefined ? undefined : { key, before: packageState(state, key), after: {} };
}

/** A removal that took effect just before its process was killed. Asking for it again is no mistake. */
function interruptedRemovalOf(context: PackageContext, state: ScopeState, name: string): Change | undefined {
  return unfinishedRecord(context.agentDir, state)?.changes.find(
    ({ before }) =>
      matchPackages(context, declarationOf(state.scope, before.entry), name, () => before.locked?.name).length > 0,
  );
}

/** Takes packages out of settings and lock. Their files stay in the store, for `pi rollback`, until `pi prune`. */
export async function removePackages(context: PackageContext, scope: Scope, names: string[]): Promise<Outcome> {
  const { removed } = await transact(context, scope, (state): Plan & { removed: Change[] } => {
    const byKey = new Map<string, Change>();
    for (const name of names) {
      const change = removalOf(context, state, name) ?? interruptedRemovalOf(context, state, name);
      if (!change) throw notInstalled(name);
      byKey.set(change.key, change);
    }
    const all = [...byKey.values()];
    return { command: "remove", changes: all.filter(({ key }) => packageState(state, key).entry), removed: all };
  });
  return { packages: removed.map((change) => outcomeOf(change, scope.name)), warnings: [], failures: [] };
}
