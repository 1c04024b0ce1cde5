import { PierError } from "../../base/errors.ts";
import type { LockedPackage } from "../lock/types.ts";
import { nameAndVersion } from "../manifest.ts";
import type { Session } from "../session.ts";
import { isPackageName } from "../source.ts";
import type { Resolved } from "./artifact.ts";
import { applyChoices, choicesOfRepository, withShrinkwrap } from "./choices.ts";
import { type Edge, edgesOf } from "./edge.ts";
import { addBundled, folderIn, lineage, type Node, placeEdges } from "./hoist.ts";
import { createPrefetcher } from "./prefetch.ts";
import { type Neighbour, openWorkspace } from "./workspace.ts";

const MAX_DEPENDENCIES = 10_000;
const MAX_DEPTH = 32;

function endless(name: string | undefined): PierError {
  return new PierError("TOO_MANY_DEPENDENCIES", `the dependencies of ${name ?? "the package"} have no end in sight`, {
    detail: `A package may have ${MAX_DEPENDENCIES} of them, nested ${MAX_DEPTH} deep.`,
    hint: "tell the package's author",
  });
}

/** Lays out a package's production dependencies, breadth first and by name, so the result does not depend on timing. */
export async function resolveDependencies(
  session: Session,
  root: Resolved,
  download: boolean,
): Promise<Pick<LockedPackage, "dependencies" | "links">> {
  const workspace = await openWorkspace(root);
  const choices = root.artifact.commit ? await choicesOfRepository(session, root, workspace.projectFolder) : {};
  const prefetch = createPrefetcher(session, download);
  const queue: Node[] = [];
  /** The packages that are in the root's own archive, by folder. */
  const own = new Map<string, Node>();

  const ownNode = ({ folder, manifest }: Neighbour): Node => {
    const known = own.get(folder);
    if (known) return known;
    const above = [...own.values()].filter((node) => node.folder === "" || folder.startsWith(`${node.folder}/`));
    const [parent] = above.sort((a, b) => b.folder.length - a.folder.length);
    const node: Node = {
      folder,
      manifest,
      locked: nameAndVersion(manifest),
      parent,
      choices,
      children: new Map(),
      inherited: new Set(),
    };
    own.set(folder, node);
    queue.push(node);
    return node;
  };

  /** Links the edges that stay within the archive, and returns the others. */
  const linkNeighbours = async (node: Node, edges: Edge[]): Promise<Edge[]> => {
    const remote: Edge[] = [];
    for (const edge of edges) {
      const neighbour =
        isPackageName(edge.name) && !node.children.has(edge.name) && (await workspace.find(node.folder, edge));
      if (neighbour) node.children.set(edge.name, ownNode(neighbour));
      else if (!node.children.has(edge.name)) remote.push(edge);
    }
    return remote;
  };

  const top = ownNode({ folder: root.artifact.subfolder ?? "", manifest: root.manifest });
  top.unpack = root.unpack;
  for (const node of queue) {
    await addBundled(node);
    const declared = edgesOf(node.manifest, node === top, node.folder);
    const isOwn = own.get(node.folder) === node;
    const remote = isOwn
      ? await linkNeighbours(node, [...declared, ...(node === top ? workspace.impliedEdges : [])])
      : declared;
    const inForce = await withShrinkwrap(session, node, node.choices);
    const edges = remote.map((edge) => applyChoices(edge, inForce));
    if (isOwn) prefetch(edges);
    for (const added of await placeEdges(session, node, edges)) {
      if (queue.push(added) > MAX_DEPENDENCIES || lineage(added).length > MAX_DEPTH) throw endless(root.artifact.name);
    }
  }
  const fetched = queue.filter((node) => own.get(node.folder) !== node);
  const links = queue
    .flatMap((node) => [...node.children].map(([name, child]) => [folderIn(node, name), child.folder]))
    .filter(([folder, target]) => folder !== target);
  return {
    ...(fetched.length > 0 && {
      dependencies: Object.fromEntries(fetched.map(({ folder, locked }) => [folder, locked])),
    }),
    ...(links.length > 0 && { links: Object.fromEntries(links) }),
  };
}
