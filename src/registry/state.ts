import { basename } from "node:path";
import { PierError } from "../base/errors.ts";
import { redactUrls } from "../base/redact.ts";
import { readSettingsFile } from "../base/settings/file.ts";
import { type FilteredPackage, type PackageSource, sourceOf } from "../base/settings/types.ts";
import { lockedPackagesFor, readLock } from "./lock/file.ts";
import { lockKey } from "./lock/key.ts";
import type { LockedPackage, LockedPackages } from "./lock/types.ts";
import { lockPathOf, settingsPathOf } from "./scope.ts";
import { identityOf, parseSource, requestOf, type Source } from "./source.ts";
import type { DeclaredPackage, Scope } from "./types.ts";

/** A settings entry, parsed. */
export interface Declaration extends DeclaredPackage {
  key: string;
  /** Its place in the `packages` list. */
  index: number;
}

/** An entry whose source does not parse. Its text stands in for its key, so that it can be removed. */
export interface InvalidDeclaration {
  key: string;
  index: number;
  error: PierError;
}

/** What a scope's two files say. */
export interface ScopeState {
  scope: Scope;
  entries: PackageSource[];
  /** By key. Of two entries for one package, the first counts. */
  declared: Map<string, Declaration>;
  invalid: InvalidDeclaration[];
  locked: LockedPackages;
  /** The lock still holds both sides of a commit. */
  interrupted: boolean;
}

/** All that a scope says about one package. Empty when it says nothing. */
export interface PackageState {
  entry?: PackageSource;
  index?: number;
  locked?: LockedPackage;
}

/** Throws if the source does not parse. */
export function declare(
  entry: PackageSource,
  scope: DeclaredPackage["scope"],
  baseDir: string,
  index = 0,
): Declaration {
  const text = sourceOf(entry);
  const parsed = parseSource(text, baseDir);
  const key = lockKey(parsed, text);
  return { source: redactUrls(text), parsed, identity: identityOf(parsed), scope, entry, key, index };
}

export function parseEntries(scope: Scope, entries: readonly PackageSource[]): (Declaration | InvalidDeclaration)[] {
  return entries.map((entry, index) => {
    try {
      return declare(entry, scope.name, scope.dir, index);
    } catch (error) {
      if (error instanceof PierError) return { key: sourceOf(entry), index, error };
      throw error;
    }
  });
}

/** Empty for no entry, and for one whose source does not parse. */
export function declarationOf(scope: Scope, entry: PackageSource | undefined): Declaration[] {
  return parseEntries(scope, entry ? [entry] : []).filter((parsed) => "parsed" in parsed);
}

/** Settings alone, for when the lock cannot be read. */
export function unlockedState(scope: Scope, entries: PackageSource[]): ScopeState {
  const declared = new Map<string, Declaration>();
  const invalid: InvalidDeclaration[] = [];
  for (const parsed of parseEntries(scope, entries)) {
    if ("error" in parsed) invalid.push(parsed);
    else if (!declared.has(parsed.key)) declared.set(parsed.key, parsed);
  }
  return { scope, entries, declared, invalid, locked: {}, interrupted: false };
}

/** Throws if either file does not parse. Pass `entries` if the settings have been read already. */
export function readState(scope: Scope, entries?: PackageSource[]): ScopeState {
  const state = unlockedState(scope, entries ?? readSettingsFile(settingsPathOf(scope)).packages ?? []);
  const lock = readLock(lockPathOf(scope));
  return { ...state, locked: lockedPackagesFor(lock, state.entries), interrupted: lock.pending !== undefined };
}

export function packageState(state: ScopeState, key: string): PackageState {
  const index = (state.declared.get(key) ?? state.invalid.find((entry) => entry.key === key))?.index;
  const locked = Object.hasOwn(state.locked, key) ? state.locked[key] : undefined;
  return { ...(index !== undefined && { entry: state.entries[index], index }), ...(locked && { locked }) };
}

/** The lock's entry for a declaration, if it answers what settings ask for now. */
export function lockedFor(state: ScopeState, { key, parsed }: Declaration): LockedPackage | undefined {
  const locked = state.locked[key];
  return locked?.request === requestOf(parsed) ? locked : undefined;
}

/** A project entry that only filters the user's copy of a package. */
export function isDelta({ scope, entry }: DeclaredPackage): boolean {
  return scope === "project" && typeof entry !== "string" && entry.autoload === false;
}

export function withFilters(entry: PackageSource): FilteredPackage {
  return typeof entry === "string" ? { source: entry } : entry;
}

/** `entry`'s filters, for another source. */
export function withSource(entry: PackageSource | undefined, source: string): PackageSource {
  return typeof entry === "object" ? { ...entry, source } : source;
}

/** What people call a package. */
export function shortName(source: Source): string {
  if (source.type === "git") return basename(source.subfolder ?? source.path);
  return "name" in source ? source.name : basename(source.path);
}
