import { posix } from "node:path";
import type { Spec } from "npm-package-arg";
import satisfies from "semver/functions/satisfies.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { PierError } from "../../base/errors.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { isHostPackage } from "../host-packages.ts";
import type { Artifact, LockedDependency, ManifestField } from "../lock/types.ts";
import type { Manifest } from "../manifest.ts";
import { addressOf, download } from "../npm/http.ts";
import type { Session } from "../session.ts";
import { type Resolved, resolveCommit, resolveRelease, resolveTarball } from "./artifact.ts";
import type { Choices } from "./choices.ts";
import { gitSourceOf, readSpec } from "./spec.ts";

/** One line of a manifest's dependencies. */
export interface Edge {
  name: string;
  spec: string;
  kind: "required" | "optional" | "peer";
  declaredAt?: ManifestField;
  /** For the dependencies of the package that it leads to. */
  choices?: Choices;
}

const FIELDS = { peer: "peerDependencies", required: "dependencies", optional: "optionalDependencies" } as const;

/**
 * Sorted by name. A package's own peers are installed, but for the host's and the optional ones, since nothing else
 * is there to supply them. Its dependencies' peers are its author's to declare, as they are under Pi.
 */
export function edgesOf(manifest: Manifest, isRoot: boolean, folder = ""): Edge[] {
  const edges = new Map<string, Edge>();
  const add = (kind: Edge["kind"]): void => {
    const ranges = manifest[FIELDS[kind]];
    for (const [name, spec] of Object.entries(isJsonObject(ranges) ? ranges : {})) {
      const isSkipped = kind === "peer" && (isHostPackage(name) || manifest.peerDependenciesMeta?.[name]?.optional);
      const declaredAt: ManifestField = [posix.join(folder, "package.json"), FIELDS[kind], name];
      if (!isSkipped) edges.set(name, { name, spec: String(spec), kind, declaredAt });
    }
  };
  if (isRoot) add("peer");
  add("required");
  add("optional");
  return [...edges.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The packages that one expects to share with its dependent, optional ones included. */
export function peersOf({ peerDependencies, dependencies }: Manifest): Edge[] {
  return Object.entries(isJsonObject(peerDependencies) ? peerDependencies : {})
    .filter(([name]) => !dependencies?.[name])
    .map(([name, spec]) => ({ name, spec: String(spec), kind: "peer" }));
}

/** Whether a release that is already in the tree will do. */
export function isSatisfiedBy(edge: Edge, { name, version, declaredAt }: Artifact): boolean {
  const spec = readSpec(edge);
  if (!spec || !version || declaredAt || spec.name !== name) return false;
  return (spec.type === "range" || spec.type === "version") && satisfies(version, spec.fetchSpec, true);
}

async function resolveGitEdge(session: Session, spec: Spec): Promise<Resolved> {
  const { url, ref, subfolder } = gitSourceOf(spec);
  const { listTags } = await import("../git/remote.ts");
  const tag = spec.gitRange && (maxSatisfying(await listTags(session, url), spec.gitRange, true) ?? spec.gitRange);
  return resolveCommit(session, url, tag || ref, subfolder);
}

async function resolveAddress(session: Session, spec: Spec): Promise<Resolved> {
  if (spec.type === "git") return resolveGitEdge(session, spec);
  const bytes = await download(session.npm(), spec.fetchSpec, { signal: session.signal });
  return resolveTarball(session, bytes, addressOf(new URL(spec.fetchSpec)));
}

/** The newest thing that meets an edge. */
export async function resolveEdge(session: Session, edge: Edge): Promise<Resolved> {
  const spec = readSpec(edge);
  if (!spec || spec.type === "file" || spec.type === "directory") {
    throw new PierError("UNSUPPORTED_DEPENDENCY", `the dependency "${edge.name}": "${edge.spec}" cannot be installed`, {
      detail:
        "A dependency must name a release in a registry, a git repository, a tarball's address or a folder of its own repository.",
      hint: "install a published release, or clone it, install its dependencies yourself and install that folder",
    });
  }
  const key = `edge ${edge.name} ${edge.spec}`;
  if (spec.type !== "git" && spec.type !== "remote") {
    return session.once(key, () => resolveRelease(session, spec.name, spec.fetchSpec, true));
  }
  const resolved = await session.once(key, () => resolveAddress(session, spec));
  return { ...resolved, artifact: { ...resolved.artifact, declaredAt: edge.declaredAt } };
}

/** The platforms to which an optional dependency limits itself. */
export function platformsOf(edge: Edge, manifest: Manifest): Pick<LockedDependency, "os" | "cpu" | "libc"> {
  const fields = edge.kind === "optional" ? (["os", "cpu", "libc"] as const) : [];
  return Object.fromEntries(
    fields.flatMap((field) => (manifest[field] ? [[field, [manifest[field]].flat().map(String)]] : [])),
  );
}
