import { join, posix } from "node:path";
import { errorCode, errorMessage, PierError } from "../../base/errors.ts";
import type { LockedDependency } from "../lock/types.ts";
import { type Manifest, nameAndVersion, readManifest } from "../manifest.ts";
import { type Session, warn } from "../session.ts";
import { listFolder } from "../store/in-use.ts";
import { isSameArtifact, type Resolved } from "./artifact.ts";
import { type Edge, isSatisfiedBy, platformsOf, resolveEdge } from "./edge.ts";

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
  unpack?: Resolved["unpack"];
}

export function lineage(node: Node): Node[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

function isForSomePlatforms({ locked }: Node): boolean {
  return Boolean(locked.os ?? locked.cpu ?? locked.libc);
}

function addChild(parent: Node, name: string, fields: Pick<Node, "manifest" | "locked" | "unpack">): Node {
  const node = { ...fields, folder: posix.join(parent.folder, "node_modules", name), parent, children: new Map() };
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

/**
 * Finds the package for one edge, or places and returns a new one: in the top `node_modules`, or inside its dependent
 * if another version is in the way.
 */
export async function place(session: Session, from: Node, edge: Edge): Promise<Node | undefined> {
  const ancestry = lineage(from);
  const visible = ancestry.find((node) => node.children.has(edge.name))?.children.get(edge.name);
  const isOptional = edge.kind === "optional" || from.locked.optional;
  const reuse = (node: Node): undefined => {
    if (!isOptional) for (const field of ["optional", "os", "cpu", "libc"] as const) delete node.locked[field];
  };
  if (visible && (from.children.has(edge.name) || isSatisfiedBy(edge, visible.locked))) return reuse(visible);

  const resolved = await resolveEdge(session, edge).catch((error: unknown) => {
    if (!(isOptional || edge.kind === "peer") || !ABSENT.includes(errorCode(error) ?? "")) throw neededBy(error, from);
    if (edge.kind === "peer") warn(session, `left out a peer of ${from.locked.name}: ${errorMessage(error)}`);
  });
  if (!resolved) return undefined;
  const { artifact, manifest, unpack } = resolved;
  if (visible && isSameArtifact(visible.locked, artifact)) return reuse(visible);
  // What a package for some platforms needs stays inside it, so that other platforms skip both.
  const parent = visible ? from : (ancestry.find(isForSomePlatforms) ?? (ancestry.at(-1) as Node));
  const locked = { ...artifact, ...(isOptional && { optional: true as const }), ...platformsOf(edge, manifest) };
  return addChild(parent, edge.name, { manifest, locked, unpack });
}
