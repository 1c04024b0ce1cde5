import type { Artifact } from "../lock/types.ts";
import type { Manifest } from "../manifest.ts";
import type { Session } from "../session.ts";
import { suitsThisMachine } from "../store/platform.ts";
import { type Edge, edgesOf, isSatisfiedBy, platformsOf, resolveEdge } from "./edge.ts";

/**
 * Runs ahead of resolution, asking about each dependency and downloading it as soon as anything names it. The order
 * of answers decides nothing: this only warms the session, and whatever fails here is reported where it is needed.
 */
export function prefetch(session: Session, root: Manifest, download: boolean): void {
  const found = new Map<string, Artifact[]>();
  const visit = async (edge: Edge, isWanted: boolean): Promise<void> => {
    if (found.get(edge.name)?.some((artifact) => isSatisfiedBy(edge, artifact))) return;
    const { artifact, manifest, unpack } = await resolveEdge(session, edge);
    const known = found.get(edge.name) ?? [];
    const isSame = ({ integrity, commit }: Artifact): boolean =>
      integrity === artifact.integrity && commit === artifact.commit;
    if (known.some((other) => isSame(other) || isSatisfiedBy(edge, other))) return;
    found.set(edge.name, [...known, artifact]);
    const isNeededHere = isWanted && suitsThisMachine(platformsOf(edge, manifest));
    visitEdges(manifest, isNeededHere);
    if (isNeededHere) await unpack();
  };
  const visitEdges = (manifest: Manifest, isWanted: boolean): void => {
    for (const edge of edgesOf(manifest, manifest === root)) visit(edge, isWanted).catch(() => {});
  };
  visitEdges(root, download);
}
