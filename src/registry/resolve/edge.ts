import { resolve as parseSpec, type Spec } from "npm-package-arg";
import satisfies from "semver/functions/satisfies.js";
import maxSatisfying from "semver/ranges/max-satisfying.js";
import { PierError } from "../../base/errors.ts";
import { isJsonObject } from "../../base/jsonc.ts";
import { parseGitSource } from "../git/source.ts";
import { isHostPackage } from "../host-packages.ts";
import type { Artifact, LockedDependency } from "../lock/types.ts";
import type { Manifest } from "../manifest.ts";
import { download } from "../npm/http.ts";
import type { Session } from "../session.ts";
import { isPackageName } from "../source.ts";
import { locatedAt, type Resolved, resolveCommit, resolveRelease, resolveTarball } from "./artifact.ts";

/** One line of a manifest's dependencies. */
export interface Edge {
  name: string;
  spec: string;
  kind: "required" | "optional" | "peer";
}

/**
 * Sorted by name. A package's own peers are installed, but for the host's and the optional ones, since nothing else
 * is there to supply them. Its dependencies' peers are its author's to declare, as they are under Pi.
 */
export function edgesOf(manifest: Manifest, isRoot: boolean): Edge[] {
  const edges = new Map<string, Edge>();
  const add = (ranges: unknown, kind: Edge["kind"]): void => {
    for (const [name, spec] of Object.entries(isJsonObject(ranges) ? ranges : {})) {
      const isSkipped = kind === "peer" && (isHostPackage(name) || manifest.peerDependenciesMeta?.[name]?.optional);
      if (!isSkipped) edges.set(name, { name, spec: String(spec), kind });
    }
  };
  if (isRoot) add(manifest.peerDependencies, "peer");
  add(manifest.dependencies, "required");
  add(manifest.optionalDependencies, "optional");
  return [...edges.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The packages that one expects to share with its dependent, optional ones included. */
export function peersOf({ peerDependencies, dependencies }: Manifest): Edge[] {
  return Object.entries(isJsonObject(peerDependencies) ? peerDependencies : {})
    .filter(([name]) => !dependencies?.[name])
    .map(([name, spec]) => ({ name, spec: String(spec), kind: "peer" }));
}

/** Undefined for what npm cannot read either, such as `workspace:*`. */
function readSpec({ name, spec }: Edge): Spec | undefined {
  try {
    const parsed = parseSpec(name, spec);
    const target = parsed.type === "alias" ? parsed.subSpec : parsed;
    return isPackageName(name) && isPackageName(target.name) ? target : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a release that is already in the tree will do. */
export function isSatisfiedBy(edge: Edge, { name, version, url }: Artifact): boolean {
  const spec = readSpec(edge);
  if (!spec || !version || url || spec.name !== name) return false;
  return (spec.type === "range" || spec.type === "version") && satisfies(version, spec.fetchSpec, true);
}

async function resolveGitEdge(session: Session, spec: Spec): Promise<Resolved> {
  const isShorthand = spec.hosted?.default === "shortcut";
  const address = isShorthand ? spec.hosted?.https({ noCommittish: true, noGitPlus: true }) : spec.fetchSpec;
  const folder = spec.gitSubdir ? `/${spec.gitSubdir}` : "";
  const { url, ref, subfolder } = parseGitSource(
    `git:${address}${folder}${spec.gitCommittish ? `#${spec.gitCommittish}` : ""}`,
  );
  const { listTags } = await import("../git/remote.ts");
  const tag = spec.gitRange && (maxSatisfying(await listTags(session, url), spec.gitRange, true) ?? spec.gitRange);
  return locatedAt(await resolveCommit(session, url, tag || ref, subfolder), url);
}

/** The newest thing that meets an edge. */
export function resolveEdge(session: Session, edge: Edge): Promise<Resolved> {
  return session.once(`edge ${edge.name} ${edge.spec}`, async () => {
    const spec = readSpec(edge);
    if (!spec || spec.type === "file" || spec.type === "directory") {
      throw new PierError(
        "UNSUPPORTED_DEPENDENCY",
        `the dependency "${edge.name}": "${edge.spec}" cannot be installed`,
        {
          detail:
            "A dependency must name a release in a registry, a git repository, a tarball's address or a folder of its own repository.",
          hint: "install a published release, or clone it, install its dependencies yourself and install that folder",
        },
      );
    }
    if (spec.type === "git") return resolveGitEdge(session, spec);
    if (spec.type !== "remote") return resolveRelease(session, spec.name, spec.fetchSpec, true);
    const bytes = await download(session.npm(), spec.fetchSpec, { signal: session.signal });
    return locatedAt(await resolveTarball(session, bytes, spec.fetchSpec), spec.fetchSpec);
  });
}

/** The platforms to which an optional dependency limits itself. */
export function platformsOf(edge: Edge, manifest: Manifest): Pick<LockedDependency, "os" | "cpu" | "libc"> {
  const fields = edge.kind === "optional" ? (["os", "cpu", "libc"] as const) : [];
  return Object.fromEntries(
    fields.flatMap((field) => (manifest[field] ? [[field, [manifest[field]].flat().map(String)]] : [])),
  );
}
