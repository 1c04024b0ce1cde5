import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { integrityOf, strongestIntegrity } from "../digest.ts";
import type { Artifact } from "../lock/types.ts";
import { type Manifest, nameAndVersion, readManifest } from "../manifest.ts";
import { download } from "../npm/http.ts";
import { findRelease, tarballUrl } from "../npm/packument.ts";
import type { Session } from "../session.ts";
import { isPackageName } from "../source.ts";
import { ensureContent, type Origin } from "../store/content.ts";
import { gitOrigin } from "../store/origin.ts";
import { SHRINKWRAP } from "./author-lock.ts";

/** A request, pinned to exact bytes. */
export interface Resolved {
  artifact: Artifact;
  manifest: Manifest;
  /** Fetches it, and gives the package's folder, which is shared and must not be written to. */
  unpack(): Promise<string>;
}

export function isSameArtifact(a: Artifact, b: Artifact): boolean {
  return a.integrity === b.integrity && a.commit === b.commit && a.subfolder === b.subfolder;
}

/** The top of the archive that holds a package, which may be in a subfolder of it. */
export async function unpackWhole({ artifact, unpack }: Resolved): Promise<string> {
  return resolve(await unpack(), "../".repeat(artifact.subfolder?.split("/").length ?? 0));
}

/** For what has no registry to describe it: its own `package.json` is read. */
async function fromFiles(session: Session, artifact: Artifact, origin: Origin): Promise<Resolved> {
  const folder = join((await ensureContent(session, artifact, origin)).dir, artifact.subfolder ?? "");
  if (!statIfPresent(folder)?.isDirectory()) {
    throw new PierError("SOURCE_NOT_FOUND", `${origin.label} has no folder ${artifact.subfolder}`, {
      hint: "check the path after //, and the ref",
    });
  }
  const manifest = { ...readManifest(folder), _hasShrinkwrap: existsSync(join(folder, SHRINKWRAP)) };
  const { name, version } = nameAndVersion(manifest);
  const described = { ...(name && isPackageName(name) && { name }), ...(version && { version }), ...artifact };
  return { artifact: described, manifest, unpack: async () => folder };
}

export function resolveTarball(session: Session, bytes: Buffer, label: string): Promise<Resolved> {
  return fromFiles(session, { integrity: integrityOf(bytes) }, { label, fetch: async () => bytes });
}

export async function resolveCommit(
  session: Session,
  url: string,
  ref?: string,
  subfolder?: string,
): Promise<Resolved> {
  const { resolveRef } = await import("../git/remote.ts");
  const commit = await resolveRef(session, url, ref);
  return fromFiles(session, { commit, ...(subfolder && { subfolder }) }, gitOrigin(session, url, commit));
}

export async function resolveRelease(
  session: Session,
  name: string,
  spec?: string,
  preferThisNode = false,
): Promise<Resolved> {
  const release = await findRelease(session, name, spec, preferThisNode);
  const url = tarballUrl(session.npm(), release);
  const fetch: Origin["fetch"] = (preview) => download(session.npm(), url, { name, preview, signal: session.signal });
  const integrity = strongestIntegrity(release.dist) ?? integrityOf(await session.once(`unhashed ${url}`, fetch));
  const artifact = { name, version: release.version, integrity };
  const origin = { label: `npm:${name}@${release.version}`, fetch };
  return { artifact, manifest: release, unpack: async () => (await ensureContent(session, artifact, origin)).dir };
}
