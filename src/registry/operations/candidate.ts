import coerce from "semver/functions/coerce.js";
import lt from "semver/functions/lt.js";
import validVersion from "semver/functions/valid.js";
import { isCommitId } from "../git/source.ts";
import type { Artifact, LockedPackage } from "../lock/types.ts";
import { findRelease } from "../npm/packument.ts";
import { lockTree, resolveRoot } from "../resolve/package.ts";
import type { Session } from "../session.ts";
import { identityOf, parseSource, requestOf, type StoredSource } from "../source.ts";
import { type Declaration, declare, type ScopeState, withSource } from "../state.ts";

function isOlder(version: string | undefined, than: string | undefined): boolean {
  return Boolean(validVersion(version) && validVersion(than)) && lt(version as string, than as string);
}

/** A declaration as `text` asks for it: `npm:kit@2` moves the pin, while `npm:kit` and `kit` leave it. */
export function asNamed(state: ScopeState, declaration: Declaration, text: string): Declaration {
  const named = parseSource(text);
  if (requestOf(named) === undefined || identityOf(named) !== declaration.identity) return declaration;
  return declare(withSource(declaration.entry, text), state.scope.name, state.scope.dir);
}

/** The newest release or tag that there is, whatever settings ask for. Undefined where that is the same thing. */
export async function latestOf(session: Session, source: StoredSource): Promise<string | undefined> {
  if (source.type === "npm") return (await findRelease(session, source.name)).version;
  if (source.type !== "git" || !source.ref) return undefined;
  const { listTags, resolveRef } = await import("../git/remote.ts");
  if (isCommitId(source.ref)) return (await resolveRef(session, source.url)).slice(0, 7);
  const versionIn = (tag: string): string | undefined =>
    (/^v?\d+(\.\d+){0,2}$/.test(tag) && coerce(tag)?.version) || undefined;
  if (!versionIn(source.ref)) return undefined;
  const newer = (best: string, tag: string): string => (isOlder(versionIn(best), versionIn(tag)) ? tag : best);
  const latest = (await listTags(session, source.url)).reduce(newer, source.ref);
  return latest === source.ref ? undefined : latest;
}

/** Whether `latest`, as `latestOf` gives it, is something newer than `artifact`. */
export function isBehind(source: StoredSource, { version, commit }: Artifact, latest: string | undefined): boolean {
  if (latest === undefined) return false;
  return source.type === "npm" ? isOlder(version, latest) : !commit?.startsWith(latest);
}

/** Whether the registry now offers an older release than is locked for the same request. */
export function isAhead(source: StoredSource, locked: LockedPackage, offered: Artifact): boolean {
  return source.type === "npm" && locked.request === requestOf(source) && isOlder(offered.version, locked.version);
}

export interface Candidate {
  locked: LockedPackage;
  /** Why it is not the newest that there is. */
  note?: string;
}

async function noteOnPin(session: Session, source: StoredSource, locked: LockedPackage): Promise<string | undefined> {
  const latest = await latestOf(session, source).catch(() => undefined);
  return isBehind(source, locked, latest) ? `pinned to ${requestOf(source)}; ${latest} is available` : undefined;
}

/** What an update would lock: the newest that settings allow, with its newest dependencies, and never a step back. */
export async function findCandidate(
  session: Session,
  source: StoredSource,
  current: LockedPackage | undefined,
  download = true,
): Promise<Candidate> {
  const root = await resolveRoot(session, source);
  if (current && isAhead(source, current, root.artifact)) {
    return { locked: current, note: `newer than the registry's ${root.artifact.version}, so it was left` };
  }
  const locked = { ...(await lockTree(session, source, root, download)), allowScripts: current?.allowScripts };
  return { locked, note: await noteOnPin(session, source, locked) };
}
