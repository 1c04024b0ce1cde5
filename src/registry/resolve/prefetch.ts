import type { Artifact } from "../lock/types.ts";
import type { Session } from "../session.ts";
import { suitsThisMachine } from "../store/platform.ts";
import { isSameArtifact } from "./artifact.ts";
import { applyChoices, withShrinkwrap } from "./choices.ts";
import { type Edge, edgesOf, isSatisfiedBy, platformsOf, resolveEdge } from "./edge.ts";

/**
 * Runs ahead of resolution, asking about each dependency and downloading it as soon as anything names it. The order
 * of answers decides nothing: this only warms the session, and whatever fails here is reported where it is needed.
 */
export function createPrefetcher(session: Session, download: boolean): (edges: Edge[]) => void {
  const found = new Map<string, Artifact[]>();
  const visit = async (edge: Edge, isWanted: boolean): Promise<void> => {
    if (found.get(edge.name)?.some((artifact) => isSatisfiedBy(edge, artifact))) return;
    const resolved = await resolveEdge(session, edge);
    const { artifact, manifest, unpack } = resolved;
    const known = found.get(edge.name) ?? [];
    if (known.some((other) => isSameArtifact(other, artifact) || isSatisfiedBy(edge, other))) return;
    found.set(edge.name, [...known, artifact]);
    const isNeededHere = isWanted && suitsThisMachine(platformsOf(edge, manifest));
    const choices = await withShrinkwrap(session, resolved, edge.choices);
    visitAll(
      edgesOf(manifest, false).map((inner) => applyChoices(inner, choices)),
      isNeededHere,
    );
    if (isNeededHere) await unpack();
  };
  const visitAll = (edges: Edge[], isWanted: boolean): void => {
    for (const edge of edges) visit(edge, isWanted).catch(() => {});
  };
  return (edges) => visitAll(edges, download);
}
