import { existsSync } from "node:fs";
import { type Plan, transact } from "../commit.ts";
import { isSameState } from "../history.ts";
import { forEachPackage, type Session, warn, withSession } from "../session.ts";
import { isStored } from "../source.ts";
import { type Declaration, packageState, readState, type ScopeState } from "../state.ts";
import { treeOf } from "../store/paths.ts";
import type { PackageContext, Scope } from "../types.ts";
import { asNamed, findCandidate } from "./candidate.ts";
import { findDeclared, matchDeclared } from "./find.ts";
import { type Outcome, outcomeOf, planOf, type Step } from "./outcome.ts";
import { findRepublished, materialise, refuseRepublished, refuseUntrustedScripts } from "./prepare.ts";
import { stepTo } from "./replace.ts";
import { ownDeclarations } from "./sync.ts";

export interface UpdateOptions {
  /** Without any, every package is updated. */
  names?: string[];
  dryRun?: boolean;
}

async function updateOne(
  session: Session,
  state: ScopeState,
  declaration: Declaration,
  { names, dryRun }: UpdateOptions,
): Promise<Step> {
  const { parsed, key, entry } = declaration;
  const before = packageState(state, key);
  const unchanged = (note?: string): Step => {
    const change = { key, before, after: before };
    return { change, outcome: { ...outcomeOf(change, state.scope.name), note } };
  };
  if (!isStored(parsed)) return unchanged("loads in place");
  if (!dryRun) refuseUntrustedScripts(session, declaration, before.locked);
  const { locked, note } = await findCandidate(session, parsed, before.locked);
  if (isSameState(before, { entry, locked })) {
    if (!dryRun && !existsSync(treeOf(session.agentDir, parsed, locked).dir))
      await materialise(session, declaration, locked);
    return unchanged(note);
  }
  // Accepting other bytes under an old version takes the deliberate step of naming the package.
  if (!names?.length) refuseRepublished(parsed, before.locked, locked);
  const republished = findRepublished(parsed, before.locked, locked);
  if (republished) warn(session, `${republished} now has other bytes than the lock pinned`);
  const { change, outcome } = await stepTo(session, before, declaration, locked, dryRun);
  return { change, outcome: { ...outcome, note } };
}

function targetsIn(context: PackageContext, state: ScopeState, names: string[]): Declaration[] {
  const own = ownDeclarations(state);
  if (names.length === 0) return own.filter(({ parsed }) => isStored(parsed));
  const named = names.flatMap((name) =>
    matchDeclared(context, [state], name)
      .filter((declaration) => own.includes(declaration))
      .map((declaration) => asNamed(state, declaration, name)),
  );
  return [...new Map(named.map((declaration) => [declaration.key, declaration])).values()];
}

/** Moves packages to the newest that their settings allow. One that fails stays as it was, and the rest go ahead. */
export async function updatePackages(
  context: PackageContext,
  scopes: Scope[],
  options: UpdateOptions = {},
): Promise<Outcome> {
  const { names = [], dryRun } = options;
  const states = scopes.map((scope) => readState(scope));
  for (const name of names) findDeclared(context, states, name);
  return withSession(context, async (session) => {
    const plan = async (state: ScopeState): Promise<Plan & Omit<Outcome, "warnings">> => {
      const { results, failures } = await forEachPackage(targetsIn(context, state, names), (declaration) =>
        updateOne(session, state, declaration, options),
      );
      return { command: "update", ...planOf(results), failures };
    };
    const outcome: Outcome = { packages: [], warnings: session.warnings, failures: [] };
    for (const state of states) {
      const { packages, failures } = await (dryRun ? plan(state) : transact(context, state.scope, plan));
      outcome.packages.push(...packages);
      outcome.failures.push(...failures);
    }
    return outcome;
  });
}
