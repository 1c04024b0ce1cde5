import { errorMessage } from "../../base/errors.ts";
import { sourceOf } from "../../base/settings/types.ts";
import { type Plan, transact } from "../commit.ts";
import type { Change } from "../history.ts";
import { describeMissing, type ResolvedPackages } from "../installed.ts";
import type { MissingPackage, ScopeList } from "../locate.ts";
import type { LockedPackage } from "../lock/types.ts";
import { lockSource } from "../resolve/package.ts";
import { lockPathOf } from "../scope.ts";
import { forEachPackage, type Session, warn, withSession } from "../session.ts";
import type { StoredSource } from "../source.ts";
import { type Declaration, lockedFor, packageState, readState, type ScopeState } from "../state.ts";
import type { InstalledPackage, PackageContext, Scope } from "../types.ts";
import { materialise, warnOfSkippedScripts } from "./prepare.ts";
import { followLock } from "./sync.ts";

/* Installs that happen as the agent starts. The loader is about to read these packages, so it does the checking. */

/** Adds the new pins to the lock, for those entries that are in the settings file and still have none. */
async function recordPins(session: Session, scope: Scope, pins: [Declaration, LockedPackage][]): Promise<void> {
  const changesFor = (state: ScopeState): Plan => ({
    changes: pins.flatMap(([{ key, entry }, locked]): Change[] => {
      const saved = state.declared.get(key);
      if (!saved || sourceOf(saved.entry) !== sourceOf(entry) || lockedFor(state, saved)) return [];
      const before = packageState(state, key);
      return [{ key, before, after: { ...before, locked } }];
    }),
  });
  try {
    if (pins.length > 0) await transact(session.context, scope, changesFor);
  } catch (error) {
    warn(
      session,
      `could not write ${lockPathOf(scope)}: ${errorMessage(error)}`,
      "run `pi install` once it is writable",
    );
  }
}

async function installForScope(
  session: Session,
  [scope, entries]: ScopeList,
  missing: MissingPackage[],
): Promise<ResolvedPackages> {
  const state = readState(scope, entries);
  const pins: [Declaration, LockedPackage][] = [];
  const { results, failures } = await forEachPackage(missing, async (declaration): Promise<InstalledPackage> => {
    const locked = declaration.locked ?? (await followLock(session, state, declaration));
    const { installed, scripts } = await materialise(session, declaration, locked);
    if (!locked?.allowScripts) warnOfSkippedScripts(session, declaration, scripts);
    if (locked && !declaration.locked) pins.push([declaration, locked]);
    return installed;
  });
  await recordPins(session, scope, pins);
  return { packages: results, diagnostics: failures.map(({ item, error }) => describeMissing(item, error)) };
}

export async function installMissing(
  context: PackageContext,
  lists: ScopeList[],
  missing: MissingPackage[],
): Promise<ResolvedPackages> {
  try {
    return await withSession(context, async (session) => {
      const resolved: ResolvedPackages = { packages: [], diagnostics: [] };
      for (const list of lists) {
        const own = missing.filter((declaration) => declaration.scope === list[0].name);
        if (own.length === 0) continue;
        const { packages, diagnostics } = await installForScope(session, list, own);
        resolved.packages.push(...packages);
        resolved.diagnostics.push(...diagnostics);
      }
      return { ...resolved, diagnostics: [...resolved.diagnostics, ...session.warnings] };
    });
  } catch (error) {
    return { packages: [], diagnostics: missing.map((declaration) => describeMissing(declaration, error)) };
  }
}

/** Asks what the source means now, and falls back on the last answer when that cannot be done. */
export function installTemporary(context: PackageContext, declaration: Declaration): Promise<ResolvedPackages> {
  return withSession(context, async (session) => {
    const locked = await lockSource(session, declaration.parsed as StoredSource, { allowStale: true });
    const { installed, scripts } = await materialise(session, declaration, locked);
    warnOfSkippedScripts(session, declaration, scripts);
    return { packages: [installed], diagnostics: session.warnings };
  });
}
