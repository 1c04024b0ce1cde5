import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { withFileLock, withFileLockSync } from "../base/file-lock.ts";
import { writeFileAtomic } from "../base/files.ts";
import { editSettingsText, readSavedText } from "../base/settings/file.ts";
import type { PackageSource, Settings } from "../base/settings/types.ts";
import { type Change, isSameState, type Operation, recordPending, settleHistory } from "./history.ts";
import { canonicalJson, formatLock, settingsDigest } from "./lock/file.ts";
import type { LockedPackages } from "./lock/types.ts";
import { lockPathOf, settingsPathOf } from "./scope.ts";
import { packageState, parseEntries, readState, type ScopeState } from "./state.ts";
import { rememberScope } from "./store/in-use.ts";
import type { PackageContext, PlannedWrite, Scope } from "./types.ts";

/*
 * Two files cannot be replaced in one step. So a commit that changes both first writes a lock with the old packages
 * and, as `pending`, the new ones beside the digest of the new settings. Replacing settings.json is then the one step
 * that switches every reader from old to new, and a last write tidies the lock.
 */

/** Without a `command`, the changes stay out of the history. */
export type Plan = Partial<Operation> & { changes: Change[] };

function changeEntries(state: ScopeState, changes: Change[]): PackageSource[] {
  const wanted = new Map(changes.map(({ key, after }) => [key, after.entry]));
  const existing = parseEntries(state.scope, state.entries);
  const entries = existing.flatMap(({ key, index }) => {
    const isShadowed = wanted.get(key) !== undefined && packageState(state, key).index !== index;
    return (wanted.has(key) && !isShadowed ? wanted.get(key) : state.entries[index]) ?? [];
  });
  const placeOf = ({ after }: Change): number => after.index ?? Number.MAX_SAFE_INTEGER;
  for (const change of changes.toSorted((a, b) => placeOf(a) - placeOf(b))) {
    if (change.after.entry && !change.before.entry) entries.splice(placeOf(change), 0, change.after.entry);
  }
  return entries;
}

function changeLock(state: ScopeState, changes: Change[]): LockedPackages {
  const packages = { ...state.locked };
  for (const { key, after } of changes) {
    if (after.locked) packages[key] = after.locked;
    else delete packages[key];
  }
  return packages;
}

function planWrites(state: ScopeState, changes: Change[]): PlannedWrite[] {
  const entries = changeEntries(state, changes);
  const packages = changeLock(state, changes);
  const changesSettings = canonicalJson(entries) !== canonicalJson(state.entries);
  const changesLock = state.interrupted || canonicalJson(packages) !== canonicalJson(state.locked);
  const lock = { path: lockPathOf(state.scope), text: formatLock({ packages }) };
  if (!changesSettings) return changesLock ? [lock] : [];

  const path = settingsPathOf(state.scope);
  const text = editSettingsText(readSavedText(path) ?? "", path, (settings) => {
    settings.packages = entries;
  });
  if (!changesLock) return [{ path, text }];
  const bothSides = formatLock({ packages: state.locked, pending: { settings: settingsDigest(entries), packages } });
  return [{ path: lock.path, text: bothSides }, { path, text }, lock];
}

function writeAll([first, decisive, tidying]: PlannedWrite[]): void {
  if (!first) return;
  const original = readSavedText(first.path);
  writeFileAtomic(first.path, first.text);
  if (!decisive || !tidying) return;
  // The lock already reads rightly whichever way the next write goes, so failing to tidy it loses nothing.
  const tidy = (text: string | undefined): void => {
    try {
      if (text === undefined) rmSync(tidying.path);
      else writeFileAtomic(tidying.path, text);
    } catch {}
  };
  try {
    writeFileAtomic(decisive.path, decisive.text);
  } catch (error) {
    tidy(original);
    throw error;
  }
  tidy(tidying.text);
}

function writeKeepingTrust({ keepTrust }: PackageContext, scope: Scope, writes: PlannedWrite[]): void {
  if (scope.name === "project" && keepTrust) keepTrust(dirname(scope.dir), writes, () => writeAll(writes));
  else writeAll(writes);
}

/** For a change to settings that does not concern the lock. */
export function editSettings(context: PackageContext, scope: Scope, edit: (settings: Settings) => void): void {
  const path = settingsPathOf(scope);
  withFileLockSync(path, () => {
    writeKeepingTrust(context, scope, [{ path, text: editSettingsText(readSavedText(path) ?? "", path, edit) }]);
  });
}

function commit(context: PackageContext, scope: Scope, { command, changes, undoes }: Plan): boolean {
  const state = readState(scope);
  if (!changes.every(({ key, before }) => isSameState(before, packageState(state, key)))) return false;
  const writes = planWrites(state, changes);

  settleHistory(context.agentDir, state);
  if (command && changes.length > 0) recordPending(context.agentDir, state, { command, changes, undoes });
  writeKeepingTrust(context, scope, writes);
  settleHistory(context.agentDir, readState(scope));
  return true;
}

/**
 * Plans changes to a scope, and commits them all or none. Planning fills the store and holds no lock, so installs
 * run side by side; if another process changed one of the same packages meanwhile, the plan is made again.
 */
export async function transact<Result extends Plan>(
  context: PackageContext,
  scope: Scope,
  plan: (state: ScopeState) => Result | Promise<Result>,
): Promise<Result> {
  for (;;) {
    const state = readState(scope);
    const planned = await plan(state);
    // A rollback that finds its work already done is still recorded, or the next one would stop at the same place.
    const isNeeded = ({ before, after }: Change): boolean =>
      planned.undoes !== undefined || !isSameState(before, after);
    const result = { ...planned, changes: planned.changes.filter(isNeeded) };
    if (state.entries.length + result.changes.length > 0) rememberScope(context.agentDir, scope);
    if (result.changes.length === 0 && !state.interrupted) return result;
    const changesSettings = result.changes.some(
      ({ before, after }) => canonicalJson(before.entry) !== canonicalJson(after.entry),
    );
    const attempt = (): boolean => commit(context, scope, result);
    // Settings that are not edited may be a link into a read-only folder, where no lock can be taken.
    const locked = changesSettings ? () => withFileLockSync(settingsPathOf(scope), attempt) : attempt;
    if (await withFileLock(lockPathOf(scope), locked)) return result;
  }
}
