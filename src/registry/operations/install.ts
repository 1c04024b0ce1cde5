import { dirname, isAbsolute, relative, sep } from "node:path";
import validRange from "semver/ranges/valid.js";
import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { isInside } from "../../base/paths.ts";
import { sourceOf } from "../../base/settings/types.ts";
import { transact } from "../commit.ts";
import type { LockedPackage } from "../lock/types.ts";
import { isSameArtifact } from "../resolve/artifact.ts";
import { answering, lockSource } from "../resolve/package.ts";
import { forEachPackage, type Session, warn, withSession } from "../session.ts";
import { identityOf, isStored, parseSource, requestOf, type Source, type StoredSource } from "../source.ts";
import {
  type Declaration,
  declare,
  lockedFor,
  packageState,
  readState,
  type ScopeState,
  withSource,
} from "../state.ts";
import type { PackageContext, Scope } from "../types.ts";
import { type Outcome, planOf, type Step } from "./outcome.ts";
import { refuseRepublished, refuseUntrustedScripts } from "./prepare.ts";
import { stepTo } from "./replace.ts";

export interface InstallOptions {
  /** Whether the packages' install scripts run, now and on updates. Unset keeps what the lock says. */
  allowScripts?: boolean;
  /** Resolve the source again even if the lock has an answer. */
  force?: boolean;
}

/** A name that is no file was most likely meant for npm, and a host with a path for git. */
function refuseMissingPath(text: string, source: Source): void {
  if (!("path" in source) || source.type === "git" || statIfPresent(source.path)) return;
  const isName = source.type === "local" && /^(@[\w.-]+\/)?\w[\w.-]*(@[^/]+)?$/.test(text);
  const meant = isName ? `npm:${text}` : /^\w[\w-]*(\.[\w-]+)+\/./.test(text) && `git:${text}`;
  throw new PierError("SOURCE_NOT_FOUND", `${source.path} does not exist`, {
    hint: meant ? `did you mean \`pi install ${meant}\`?` : "check the path",
  });
}

/** Settings hold a path relative to themselves where the two move together, so it is found from any folder. */
function settingsText(text: string, source: Source, scope: Scope): string {
  if (source.type !== "local" && source.type !== "tarball") return text;
  const isNearby = isInside(scope.name === "project" ? dirname(scope.dir) : scope.dir, source.path);
  if (!isNearby && (scope.name === "user" || isAbsolute(text) || text.startsWith("~"))) return source.path;
  const route = relative(scope.dir, source.path).split(sep).join("/");
  return /^\.\.(\/|$)/.test(route) || isAbsolute(route) ? route : `./${route}`;
}

/** The entry that settings will have. One that is already there keeps its filters, and a path its spelling. */
function declarationFor(context: PackageContext, state: ScopeState, input: string): Declaration {
  const text = input.trim();
  const source = parseSource(text, context.cwd);
  refuseMissingPath(text, source);
  const identity = identityOf(source);
  const existing = [...state.declared.values()].find((declared) => declared.identity === identity);
  if (existing && (source.type === "local" || source.type === "tarball")) return existing;
  return declare(
    withSource(existing?.entry, settingsText(text, source, state.scope)),
    state.scope.name,
    state.scope.dir,
  );
}

/** Naming a tag or a file again asks what it holds now. Anything else stays as locked until `pi update`. */
function asksAgain(source: StoredSource): boolean {
  return (
    source.type === "tarball" || (source.type === "npm" && source.spec !== undefined && !validRange(source.spec, true))
  );
}

async function chooseTree(
  session: Session,
  state: ScopeState,
  declaration: Declaration,
  source: StoredSource,
  force = false,
): Promise<LockedPackage> {
  const current = lockedFor(state, declaration);
  if (current && !force && !asksAgain(source)) return current;
  const previous = state.locked[declaration.key];
  const next = await lockSource(session, source, { refresh: force });
  refuseRepublished(source, previous, next);
  return previous && !force && isSameArtifact(previous, next) ? answering(source, previous) : next;
}

async function installOne(
  session: Session,
  state: ScopeState,
  declaration: Declaration,
  options: InstallOptions,
): Promise<Step> {
  const { parsed, key, entry, source } = declaration;
  const before = packageState(state, key);
  if (!isStored(parsed)) return stepTo(session, before, declaration);
  if (options.allowScripts === undefined) refuseUntrustedScripts(session, declaration, before.locked);
  if (state.scope.name === "project" && sourceOf(entry) !== source) {
    warn(
      session,
      `the credentials in ${source} are now in this project's settings`,
      "a git credential helper keeps them out",
    );
  }
  const tree = await chooseTree(session, state, declaration, parsed, options.force);
  const allowScripts = (options.allowScripts ?? before.locked?.allowScripts) || undefined;
  return stepTo(session, before, declaration, { ...tree, allowScripts });
}

function refuseConflicts(declarations: Declaration[]): Declaration[] {
  const byIdentity = new Map<string, Declaration>();
  for (const declaration of declarations) {
    const other = byIdentity.get(declaration.identity) ?? declaration;
    if (requestOf(other.parsed) !== requestOf(declaration.parsed)) {
      throw new PierError("CONFLICTING_SOURCES", `${other.source} and ${declaration.source} are one package`, {
        hint: "choose one of them",
      });
    }
    byIdentity.set(declaration.identity, other);
  }
  return [...byIdentity.values()];
}

/** Adds packages to a scope, or moves them to another version: all of them, or none if one fails. */
export async function installPackages(
  context: PackageContext,
  scope: Scope,
  sources: string[],
  options: InstallOptions = {},
): Promise<Outcome> {
  const declarationsFor = (state: ScopeState): Declaration[] =>
    refuseConflicts(sources.map((source) => declarationFor(context, state, source)));
  // Bad input fails before anything is written, even to the store.
  declarationsFor(readState(scope));
  return withSession(context, async (session) => {
    const { packages } = await transact(context, scope, async (state) => {
      const { results, failures } = await forEachPackage(declarationsFor(state), (declaration) =>
        installOne(session, state, declaration, options),
      );
      if (failures[0]) throw failures[0].error;
      return { command: "install", ...planOf(results) };
    });
    return { packages, warnings: session.warnings, failures: [] };
  });
}
