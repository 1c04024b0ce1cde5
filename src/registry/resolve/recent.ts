import satisfies from "semver/functions/satisfies.js";
import { readCacheFile, writeCacheFile } from "../../base/cache-file.ts";
import { digest } from "../digest.ts";
import type { LockedPackage } from "../lock/types.ts";
import { registryFor } from "../npm/config.ts";
import type { Session } from "../session.ts";
import { identityOf, requestOf, type StoredSource } from "../source.ts";
import { storePath } from "../store/paths.ts";

/* What each source last resolved to. It spares a reinstall the dependencies' metadata, and stands in when offline. */

const KEPT_RESOLUTIONS = 5;
/** Online, dependencies that were chosen longer ago than this are chosen again. */
const FRESH_MS = 86_400_000;

export interface Resolution {
  time: number;
  locked: LockedPackage;
}

function pathFor(session: Session, source: StoredSource): string {
  const registry = registryFor(session.npm(), source.type === "npm" ? source.name : undefined);
  return storePath(session.agentDir, "resolutions", digest(`${registry} ${identityOf(source)}`));
}

/** Newest first. A damaged file is as good as none. */
export function recentResolutions(session: Session, source: StoredSource): Resolution[] {
  return JSON.parse(readCacheFile(pathFor(session, source))?.toString() ?? "[]") as Resolution[];
}

export function isFresh({ time }: Resolution): boolean {
  return Math.abs(Date.now() - time) < FRESH_MS;
}

/** Whether `locked` is one right answer to what `source` asks, if perhaps not the newest. */
export function meetsRequest(locked: LockedPackage, source: StoredSource): boolean {
  const request = requestOf(source);
  if (locked.request === request) return true;
  if (source.type === "npm") return satisfies(locked.version ?? "", request ?? "*");
  return source.type === "git" && request === locked.commit;
}

export function rememberResolution(session: Session, source: StoredSource, resolution: Resolution): void {
  const others = recentResolutions(session, source).filter(
    ({ locked }) => locked.request !== resolution.locked.request,
  );
  const kept = [resolution, ...others].slice(0, KEPT_RESOLUTIONS);
  writeCacheFile(pathFor(session, source), Buffer.from(JSON.stringify(kept)));
}
