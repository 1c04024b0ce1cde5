import { existsSync } from "node:fs";
import { PierError } from "../../base/errors.ts";
import { type Plan, transact } from "../commit.ts";
import type { LockedPackage } from "../lock/types.ts";
import { answering, lockSource } from "../resolve/package.ts";
import { meetsRequest } from "../resolve/recent.ts";
import { lockPathOf, settingsPathOf } from "../scope.ts";
import { forEachPackage, type Session, withSession } from "../session.ts";
import { isStored, requestOf } from "../source.ts";
import { type Declaration, isDelta, lockedFor, packageState, readState, type ScopeState } from "../state.ts";
import { rememberScope } from "../store/in-use.ts";
import { treeOf } from "../store/paths.ts";
import type { PackageContext, Scope } from "../types.ts";
import { type Outcome, outcomeOf, planOf, type Step } from "./outcome.ts";
import { refuseRepublished, refuseUntrustedScripts } from "./prepare.ts";
import { stepTo } from "./replace.ts";

/** The entries that this scope installs itself. A project that only filters a personal package has no copy of it. */
export function ownDeclarations(state: ScopeState): Declaration[] {
  return [...state.declared.values()].filter((declaration) => !isDelta(declaration) || state.locked[declaration.key]);
}

function staleKeys(state: ScopeState): string[] {
  return Object.keys(state.locked).filter((key) => !state.declared.has(key));
}

/** Each way in which the lock does not say what settings say. */
export function disagreements(state: ScopeState): string[] {
  const unlocked = ownDeclarations(state).flatMap((declaration) => {
    const { parsed, key, source } = declaration;
    if (!isStored(parsed) || lockedFor(state, declaration)) return [];
    const locked = state.locked[key];
    if (!locked) return `${source} is in settings but not in the lock`;
    return `${key}: settings ask for ${requestOf(parsed) ?? "the latest"}, the lock for ${locked.request ?? "the latest"}`;
  });
  const invalid = state.invalid.map(({ error }) => error.message);
  return [...invalid, ...unlocked, ...staleKeys(state).map((key) => `${key} is in the lock but not in settings`)];
}

/** The lock's answer for a declaration. It is resolved anew only if settings now ask for what the lock cannot give. */
export async function followLock(
  session: Session,
  state: ScopeState,
  declaration: Declaration,
): Promise<LockedPackage | undefined> {
  const { parsed, key } = declaration;
  if (!isStored(parsed)) return undefined;
  const previous = state.locked[key];
  refuseUntrustedScripts(session, declaration, previous);
  if (previous && meetsRequest(previous, parsed)) return answering(parsed, previous);
  const next = await lockSource(session, parsed);
  refuseRepublished(parsed, previous, next);
  return { ...next, allowScripts: previous?.allowScripts };
}

async function syncOne(session: Session, state: ScopeState, declaration: Declaration): Promise<Step> {
  const { parsed, key } = declaration;
  const locked = await followLock(session, state, declaration);
  const wasAbsent = isStored(parsed) && locked && !existsSync(treeOf(session.agentDir, parsed, locked).dir);
  const { change, outcome } = await stepTo(session, packageState(state, key), declaration, locked);
  return {
    change,
    outcome: wasAbsent && outcome.action === "unchanged" ? { ...outcome, action: "installed" } : outcome,
  };
}

function refuseDisagreement(state: ScopeState): void {
  const problems = disagreements(state);
  if (problems.length === 0) return;
  throw new PierError("LOCK_OUT_OF_DATE", `${lockPathOf(state.scope)} does not agree with settings.json`, {
    detail: problems.join("\n"),
    hint: "run `pi install` without --frozen, and commit the lock",
  });
}

/** Makes the store match a scope's settings and lock. With `frozen` the two must agree, and neither is written. */
export async function syncScope(context: PackageContext, scope: Scope, { frozen = false } = {}): Promise<Outcome> {
  const initial = readState(scope);
  if (frozen) refuseDisagreement(initial);
  if (initial.entries.length === 0 && staleKeys(initial).length === 0 && !initial.interrupted) {
    return { packages: [], warnings: [], failures: [] };
  }
  return withSession(context, async (session) => {
    rememberScope(context.agentDir, scope);
    const plan = async (state: ScopeState): Promise<Plan & Omit<Outcome, "warnings">> => {
      const { results, failures } = await forEachPackage(ownDeclarations(state), (declaration) =>
        syncOne(session, state, declaration),
      );
      // An entry that does not parse may be a typo for one that is locked, so its pin is kept until that is mended.
      for (const key of state.invalid.length === 0 ? staleKeys(state) : []) {
        const change = { key, before: packageState(state, key), after: {} };
        results.push({ change, outcome: outcomeOf(change, scope.name) });
      }
      const invalid = state.invalid.map(({ error }) => ({ source: settingsPathOf(scope), error }));
      return { ...planOf(results), failures: [...invalid, ...failures] };
    };
    const { packages, failures } = await (frozen ? plan(initial) : transact(context, scope, plan));
    return { packages, failures, warnings: session.warnings };
  });
}
