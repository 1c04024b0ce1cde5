import { type Plan, transact } from "../commit.ts";
import { packageState } from "../state.ts";
import type { PackageContext, Scope } from "../types.ts";
import { findDeclared } from "./find.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

/** Takes packages out of settings and lock. Their files stay in the store, for `pi rollback`, until `pi prune`. */
export async function removePackages(context: PackageContext, scope: Scope, names: string[]): Promise<Outcome> {
  const { changes } = await transact(context, scope, (state): Plan => {
    const keyOf = (name: string): string =>
      (state.invalid.find(({ key }) => key === name) ?? findDeclared(context, [state], name)).key;
    const keys = [...new Set(names.map(keyOf))];
    return { command: "remove", changes: keys.map((key) => ({ key, before: packageState(state, key), after: {} })) };
  });
  return { packages: changes.map((change) => outcomeOf(change, scope.name)), warnings: [], failures: [] };
}
