import { existsSync } from "node:fs";
import validVersion from "semver/functions/valid.js";
import { errorCode, errorMessage } from "../../base/errors.ts";
import type { JsonObject } from "../../base/jsonc.ts";
import type { LockedPackage } from "../lock/types.ts";
import { releaseCutoff } from "../npm/config.ts";
import { type Session, warn } from "../session.ts";
import { requestOf, type StoredSource } from "../source.ts";
import { shortName } from "../state.ts";
import { readTarballFile } from "../store/origin.ts";
import { type Tree, treeOf } from "../store/paths.ts";
import { checkTree } from "../store/tree.ts";
import { isSameArtifact, type Resolved, resolveCommit, resolveRelease, resolveTarball } from "./artifact.ts";
import { isFresh, meetsRequest, type Resolution, recentResolutions, rememberResolution } from "./recent.ts";

export type ResolvedRoot = Resolved & { marketplaceEntry?: JsonObject };

/** Asks the registry or remote what a source means now. */
export async function resolveRoot(session: Session, source: StoredSource): Promise<ResolvedRoot> {
  session.context.onProgress?.(`Resolving ${shortName(source)}`);
  switch (source.type) {
    case "npm":
      return resolveRelease(session, source.name, source.spec);
    case "git":
      return resolveCommit(session, source.url, source.ref, source.subfolder);
    case "tarball":
      return resolveTarball(session, readTarballFile(source.path), source.path);
    case "plugin":
      return (await import("./marketplace.ts")).resolvePlugin(session, source);
  }
}

/** `locked`, as the answer to what `source` asks. */
export function answering(source: StoredSource, locked: LockedPackage): LockedPackage {
  return { ...locked, request: requestOf(source) };
}

/** Pins a root and the newest dependencies that it allows. With `download`, their files are fetched meanwhile. */
export async function lockTree(
  session: Session,
  source: StoredSource,
  root: ResolvedRoot,
  download = true,
): Promise<LockedPackage> {
  if (download) root.unpack().catch(() => {});
  const { resolveDependencies } = await import("./dependencies.ts");

  const locked = answering(source, {
    ...root.artifact,
    marketplaceEntry: root.marketplaceEntry,
    ...(await resolveDependencies(session, root, download)),
  });
  if (download) rememberResolution(session, source, { time: Date.now(), locked });
  return locked;
}

export interface LockOptions {
  /** Resolve the dependencies afresh even if they were resolved lately. */
  refresh?: boolean;
  /** If the registry or remote cannot be asked, use the last answer and warn. */
  allowStale?: boolean;
}

/** What to install for a source that has no lock entry to follow. */
export async function lockSource(
  session: Session,
  source: StoredSource,
  options: LockOptions = {},
): Promise<LockedPackage> {
  const recent = recentResolutions(session, source);
  const treeFor = ({ locked }: Resolution): Tree => treeOf(session.agentDir, source, locked);
  const isReusable = (resolution: Resolution): boolean => isFresh(resolution) && existsSync(treeFor(resolution).dir);
  const reusable = options.refresh || releaseCutoff(session.npm()) ? [] : recent.filter(isReusable);
  // An exact version cannot have moved.
  const pin = source.type === "npm" && validVersion(source.spec);
  const pinned = reusable.find(({ locked }) => locked.version === pin);
  if (pinned) return answering(source, pinned.locked);
  // The answer is usually the last one, so that tree is checked while the question is on its way.
  const likely = reusable.find(({ locked }) => meetsRequest(locked, source));
  if (likely) setImmediate(() => checkTree(session, treeFor(likely)).catch(() => {}));
  try {
    const root = await resolveRoot(session, source);
    const known = reusable.find(({ locked }) => isSameArtifact(locked, root.artifact));
    if (!known) return await lockTree(session, source, root);
    const locked = answering(source, { ...known.locked, marketplaceEntry: root.marketplaceEntry });
    if (locked.request !== known.locked.request) rememberResolution(session, source, { ...known, locked });
    return locked;
  } catch (error) {
    const code = errorCode(error);
    const isUnreachable = options.allowStale && (code === "REGISTRY_UNAVAILABLE" || code === "GIT_FAILED");
    const last =
      recent.find(({ locked }) => locked.request === requestOf(source)) ??
      recent.find(({ locked }) => meetsRequest(locked, source));
    if (!last || !(code === "OFFLINE" || isUnreachable)) throw error;
    if (isUnreachable) warn(session, `using the last copy of ${shortName(source)}: ${errorMessage(error)}`);
    return answering(source, last.locked);
  }
}
