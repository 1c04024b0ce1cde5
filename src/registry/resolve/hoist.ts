import { join, posix } from "node:path";
import { errorCode, errorMessage, PierError } from "../../base/errors.ts";
import type { LockedDependency } from "../lock/types.ts";
import { type Manifest, nameAndVersion, readManifest } from "../manifest.ts";
import { type Session, warn } from "../session.ts";
import { listFolder } from "../store/in-use.ts";
import { isSameArtifact, type Resolved } from "./artifact.ts";
import type { Choices } from "./choices.ts";
import { type Edge, isSatisfiedBy, peersOf, platformsOf, resolveEdge } from "./edge.ts";

/** An optional dependency or a peer that does not exist is left out. A network fault must not shape the lock. */
const ABSENT = ["NOT_FOUND", "NO_MATCHING_VERSION", "UNSUPPORTED_DEPENDENCY"];

/** A package, and what is in its `node_modules` folder. */
export interface Node {
  folder: string;
  manifest: Manifest;
  locked: LockedDependency;
  /** Where Node looks next for a module. */
  parent?: Node;
  children: Map<string, Node>;
  /** The names that it, or something inside it, finds further up. */
  inherited: Set<string>;
  unpack?: Resolved["unpack"];
  choices?: Choices;
}

export function lineage(node: Node): Node[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

function isForSomePlatforms({ locked }: Node): boolean {
  return Boolean(locked.os ?? locked.cpu ?? locked.libc);
}

export function folderIn(parent: Node, name: string): string {
  return posix.join(parent.folder, "node_modules", name);
}

function addChild(parent: Node, name: string, fields: Pick<Node, "manifest" | "locked" | "unpack" | "choices">): Node {
  const node: Node = { ...fields, folder: folderIn(parent, name), parent, children: new Map(), inherited: new Set() };
  parent.children.set(name, node);
  return node;
}

/** Bundled dependencies take their places first, and bring their own dependencies along. */
export async function addBundled(node: Node): Promise<void> {
  if (!node.unpack || !(node.manifest.bundleDependencies || node.manifest.bundledDependencies)) return;
  const dir = join(await node.unpack(), "node_modules");
  const names = listFolder(dir).flatMap((name) =>
    name.startsWith("@") ? listFolder(join(dir, name)).map((inner) => `${name}/${inner}`) : [name],
  );
  for (const name of names) {
    const manifest = readManifest(join(dir, name));
    addChild(node, name, { manifest, locked: nameAndVersion(manifest) });
  }
}

function neededBy(error: unknown, { locked }: Node): unknown {
  if (!(error instanceof PierError) || !locked.name) return error;
  const detail = [error.detail, `It is a dependency of ${locked.name}.`].filter(Boolean).join(" ");
  return new PierError(error.code, error.message, { detail, hint: error.hint, cause: error });
}

/** What Node finds under `name` from inside `from`. */
function visibleFrom(from: Node, name: string): Node | undefined {
  return from.children.get(name) ?? (from.parent && visibleFrom(from.parent, name));
}

/** Keeps another version from coming between a package and the one that it has found. */
function relyOn(from: Node, name: string): void {
  const ancestry = lineage(from);
  const holder = ancestry.findIndex((node) => node.children.has(name));
  for (const node of ancestry.slice(0, Math.max(holder, 0))) node.inherited.add(name);
}

/** Whether a package finds a wrong version of a peer from where it is, while `from` has a right one. */
function missesPeer(node: Node, from: Node): boolean {
  const isMet = (peer: Edge, viewer: Node): boolean =>
    isSatisfiedBy(peer, visibleFrom(viewer, peer.name)?.locked ?? {});
  return peersOf(node.manifest).some((peer) => isMet(peer, from) && !isMet(peer, node));
}

/**
 * The highest folder in which a new package hides no other version from its users, and still finds the peers that
 * `from` finds. What a package for some platforms needs stays inside it, so that other platforms skip both.
 */
function highestPlace(from: Node, name: string, peers: Edge[]): Node {
  const { parent } = from;
  if (!parent || parent.children.has(name) || parent.inherited.has(name)) return from;
  if (isForSomePlatforms(from) || peers.some((peer) => from.children.has(peer.name))) return from;
  return highestPlace(parent, name, peers);
}

async function resolveUnlessAbsent(session: Session, from: Node, edge: Edge): Promise<Resolved | undefined> {
  try {
    return await resolveEdge(session, edge);
  } catch (error) {
    const isRequired = edge.kind === "required" && !from.locked.optional;
    if (isRequired || !ABSENT.includes(errorCode(error) ?? "")) throw neededBy(error, from);
    if (edge.kind === "peer") warn(session, `left out a peer of ${from.locked.name}: ${errorMessage(error)}`);
    return undefined;
  }
}

/** Finds or adds a package for each of one package's edges, and returns those that it added. */
export async function placeEdges(session: Session, from: Node, edges: Edge[]): Promise<Node[]> {
  const waiting = new Map(edges.map((edge) => [edge.name, edge]));
  const added: Node[] = [];

  /** Where a package can go depends on where its peers are, so they are placed first. */
  const placePeers = async (manifest: Manifest): Promise<void> => {
    for (const { name } of peersOf(manifest)) await place(waiting.get(name));
  };

  const findOrAdd = async (edge: Edge, isOptional: boolean): Promise<Node | undefined> => {
    const visible = visibleFrom(from, edge.name);
    if (from.children.has(edge.name)) return visible;
    if (visible && isSatisfiedBy(edge, visible.locked)) {
      await placePeers(visible.manifest);
      if (!missesPeer(visible, from)) return visible;
    }
    const resolved = await resolveUnlessAbsent(session, from, edge);
    if (!resolved) return undefined;
    const { artifact, manifest, unpack } = resolved;
    await placePeers(manifest);
    if (visible && isSameArtifact(visible.locked, artifact) && !missesPeer(visible, from)) return visible;
    // Versions that need each other in a ring would nest for ever, so the ring is closed with a link, as npm does.
    const above = lineage(from).find((node) => node.parent && isSameArtifact(node.locked, artifact));
    if (above) {
      from.children.set(edge.name, above);
      return above;
    }
    const locked = { ...artifact, ...(isOptional && { optional: true as const }), ...platformsOf(edge, manifest) };
    const peers = peersOf(manifest);
    const { name, choices } = edge;
    const node = addChild(highestPlace(from, name, peers), name, { manifest, locked, unpack, choices });
    for (const peer of peers) relyOn(node, peer.name);
    added.push(node);
    return node;
  };

  const place = async (edge: Edge | undefined): Promise<void> => {
    if (!edge) return;
    waiting.delete(edge.name);
    const isOptional = edge.kind === "optional" || from.locked.optional === true;
    const node = await findOrAdd(edge, isOptional);
    if (!node) return;
    relyOn(from, edge.name);
    if (!isOptional) for (const field of ["optional", "os", "cpu", "libc"] as const) delete node.locked[field];
  };

  for (const edge of waiting.values()) await place(edge);
  return added;
}
