import { describeVersion } from "../lock/types.ts";
import { isSameArtifact } from "../resolve/artifact.ts";
import { resolveRoot } from "../resolve/package.ts";
import { type Failure, forEachPackage, type Session, withSession } from "../session.ts";
import { isStored } from "../source.ts";
import { type Declaration, readState, type ScopeState } from "../state.ts";
import type { PackageContext, Scope, ScopeName } from "../types.ts";
import { isAhead, isBehind, latestOf } from "./candidate.ts";
import { ownDeclarations } from "./sync.ts";

export interface OutdatedPackage {
  source: string;
  scope: ScopeName;
  /** Null if the lock has no entry for it. */
  current: string | null;
  /** What `pi update` would install. */
  wanted: string;
  latest: string;
  /** Whether settings keep it from the latest. */
  pinned: boolean;
}

async function compare(
  session: Session,
  state: ScopeState,
  { source, parsed, key }: Declaration,
): Promise<OutdatedPackage[]> {
  if (!isStored(parsed)) return [];
  const locked = state.locked[key];
  const { artifact } = await resolveRoot(session, parsed);
  const wanted = locked && isAhead(parsed, locked, artifact) ? locked : artifact;
  const latest = await latestOf(session, parsed);
  const pinned = isBehind(parsed, wanted, latest);
  if (locked && isSameArtifact(locked, wanted) && !pinned) return [];
  const versions = { current: locked ? describeVersion(locked) : null, wanted: describeVersion(wanted) };
  return [{ source, scope: state.scope.name, ...versions, latest: latest ?? versions.wanted, pinned }];
}

/** The packages that have something newer, whether or not their settings allow it. */
export function findOutdated(
  context: PackageContext,
  scopes: Scope[],
): Promise<{ packages: OutdatedPackage[]; failures: Failure[] }> {
  const targets = scopes
    .map((scope) => readState(scope))
    .flatMap((state) => ownDeclarations(state).map((declaration) => ({ ...declaration, state })));
  return withSession(context, async (session) => {
    const { results, failures } = await forEachPackage(targets, (target) => compare(session, target.state, target));
    return { packages: results.flat(), failures };
  });
}
