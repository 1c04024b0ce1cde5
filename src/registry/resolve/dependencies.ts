import { join } from "node:path";
import { errorCode, errorMessage, PierError } from "../../base/errors.ts";
import type { LockedDependency } from "../lock/types.ts";
import { nameAndVersion, readManifest } from "../manifest.ts";
import { type Session, warn } from "../session.ts";
import { listFolder } from "../store/in-use.ts";
import { contentId } from "../store/paths.ts";
import type { Resolved } from "./artifact.ts";
import { type Edge, edgesOf, isSatisfiedBy, platformsOf, resolveEdge } from "./edge.ts";
import { prefetch } from "./prefetch.ts";

const MAX_DEPENDENCIES = 10_000;
const MAX_DEPTH = 32;
/** An optional dependency or a peer that does not exist is left out. A network fault must not shape the lock. */
const ABSENT = ["NOT_FOUND", "NO_MATCHING_VERSION", "UNSUPPORTED_DEPENDENCY"];

/** A package and its `node_modules` folder. */
interface Node {
  folder: string;
  locked: LockedDependency;
  parent?: Node;
  children: Map<string, Node>;
  /** Unset for one that came inside another's tarball. */
  resolved?: Resolved;
}

function lineage(node: Node): Node[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

function isForSomePlatforms({ locked }: Node): boolean {
  return Boolean(locked.os ?? locked.cpu ?? locked.libc);
}

function addChild(parent: Node, name: string, locked: LockedDependency, resolved?: Resolved): Node {
  const node = { folder: `${parent.folder}/node_modules/${name}`, locked, parent, children: new Map(), resolved };
  parent.children.set(name, node);
  return node;
}

/** Bundled dependencies take their places first, and bring their own dependencies along. */
async function addBundled(node: Node, { manifest, unpack }: Resolved): Promise<void> {
  if (!manifest.bundleDependencies && !manifest.bundledDependencies) return;
  const dir = join(await unpack(), "node_modules");
  const names = listFolder(dir).flatMap((name) =>
    name.startsWith("@") ? listFolder(join(dir, name)).map((inner) => `${name}/${inner}`) : [name],
  );
  for (const name of names) addChild(node, name, nameAndVersion(readManifest(join(dir, name))));
}

/** Finds or places the package for one edge. Returns it if it is new. */
async function connect(session: Session, from: Node, edge: Edge): Promise<Node | undefined> {
  const ancestry = lineage(from);
  const visible = ancestry.find((node) => node.children.has(edge.name))?.children.get(edge.name);
  const isOptional = edge.kind === "optional" || from.locked.optional;
  const reuse = (node: Node): undefined => {
    if (!isOptional) {
      for (const field of ["optional", "os", "cpu", "libc"] as const) delete node.locked[field];
    }
  };
  if (visible && (visible.parent === from || isSatisfiedBy(edge, visible.locked))) return reuse(visible);

  const resolved = await resolveEdge(session, edge).catch((error: unknown) => {
    if (!(isOptional || edge.kind === "peer") || !ABSENT.includes(errorCode(error) ?? "")) throw neededBy(error, from);
    if (edge.kind === "peer") warn(session, `left out a peer of ${from.locked.name}: ${errorMessage(error)}`);
  });
  if (!resolved) return undefined;
  if (visible?.resolved && contentId(visible.locked) === contentId(resolved.artifact)) return reuse(visible);
  // What a package for some platforms needs stays inside it, so that other platforms skip both.
  const parent = visible ? from : (ancestry.find(isForSomePlatforms) ?? (ancestry.at(-1) as Node));
  const locked = {
    ...resolved.artifact,
    ...(isOptional && { optional: true as const }),
    ...platformsOf(edge, resolved.manifest),
  };
  return addChild(parent, edge.name, locked, resolved);
}

function neededBy(error: unknown, { locked }: Node): unknown {
  if (!(error instanceof PierError) || !locked.name) return error;
  const detail = [error.detail, `It is a dependency of ${locked.name}.`].filter(Boolean).join(" ");
  return new PierError(error.code, error.message, { detail, hint: error.hint, cause: error });
}

/**
 * Lays out a package's production dependencies, breadth first and by name, so the result does not depend on timing.
 * Each goes to the top `node_modules`, or inside its dependent if another version is in the way.
 */
export async function resolveDependencies(
  session: Session,
  root: Resolved,
  download: boolean,
): Promise<Record<string, LockedDependency>> {
  prefetch(session, root.manifest, download);
  const nodes: Node[] = [{ folder: "", locked: { name: root.artifact.name }, children: new Map(), resolved: root }];
  const add = async (from: Node, edge: Edge): Promise<void> => {
    const node = await connect(session, from, edge);
    if (node && (nodes.push(node) > MAX_DEPENDENCIES || lineage(node).length > MAX_DEPTH)) {
      throw new PierError("TOO_MANY_DEPENDENCIES", `the dependencies of ${root.artifact.name} have no end in sight`, {
        detail: `A package may have ${MAX_DEPENDENCIES} of them, nested ${MAX_DEPTH} deep.`,
        hint: "tell the package's author",
      });
    }
  };
  for (const node of nodes) {
    const resolved = node.resolved as Resolved;
    await addBundled(node, resolved);
    for (const edge of edgesOf(resolved.manifest, !node.parent)) await add(node, edge);
  }
  return Object.fromEntries(nodes.slice(1).map(({ folder, locked }) => [folder.slice(1), locked]));
}
