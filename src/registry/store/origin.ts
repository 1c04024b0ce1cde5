import { readFileSync } from "node:fs";
import { posix } from "node:path";
import { errorCode, PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { parseGitSource } from "../git/source.ts";
import type { Artifact, LockedPackage, ManifestField } from "../lock/types.ts";
import { readManifest } from "../manifest.ts";
import { registryFor } from "../npm/config.ts";
import { addressOf, download, type Preview } from "../npm/http.ts";
import { fetchPackument, tarballUrl } from "../npm/packument.ts";
import type { Session } from "../session.ts";
import { type GitSource, identityOf, type PluginSource, type StoredSource } from "../source.ts";
import { ensureContent, type Origin } from "./content.ts";
import { MAX_UNPACKED_BYTES, tooLarge } from "./safe-paths.ts";

export function readTarballFile(path: string): Buffer {
  const stats = statIfPresent(path);
  if (!stats) throw new PierError("SOURCE_NOT_FOUND", `${path} does not exist`, { hint: "check the path" });
  if (stats.size > MAX_UNPACKED_BYTES) throw tooLarge(path);
  return readFileSync(path);
}

export function gitOrigin(session: Session, url: string, commit: string): Origin {
  const fetch = async (): Promise<Buffer> => (await import("../git/remote.ts")).archiveCommit(session, url, commit);
  return { label: url, fetch };
}

/** The lock holds no address. Most registries use npm's layout, and the rest say where their tarballs are. */
async function fetchLockedRelease(session: Session, name: string, version: string, preview?: Preview): Promise<Buffer> {
  const config = session.npm();
  const options = { name, preview, signal: session.signal };
  const usual = `${registryFor(config, name)}${name}/-/${name.split("/").at(-1)}-${encodeURI(version)}.tgz`;
  try {
    return await download(config, usual, options);
  } catch (error) {
    if (errorCode(error) === "OFFLINE") throw error;
    const { pickVersion } = await import("../npm/pick-version.ts");
    const release = pickVersion(await fetchPackument(config, name, options), version);
    if (tarballUrl(config, release) === usual) throw error;
    return download(config, tarballUrl(config, release), options);
  }
}

export function lockMismatch(label: string, source: StoredSource): PierError {
  const change =
    source.type === "tarball"
      ? "The file has changed since it was installed"
      : "The registry now serves different bytes for this version";
  return new PierError("INTEGRITY_MISMATCH", `${label} does not match pi-lock.json`, {
    detail: `${change}. Nothing was changed.`,
    hint: `if you expect this, run \`pi update ${source.type === "tarball" ? source.path : identityOf(source)}\``,
  });
}

function tarballOrigin(source: StoredSource, label: string, fetch: Origin["fetch"]): Origin {
  return { label, fetch, mismatch: () => lockMismatch(label, source) };
}

function releaseOrigin(session: Session, source: StoredSource, { name = "", version = "" }: Artifact): Origin {
  return tarballOrigin(source, `npm:${name}@${version}`, (preview) =>
    fetchLockedRelease(session, name, version, preview),
  );
}

function repositoryOf(source: GitSource | PluginSource, { repository }: LockedPackage): string {
  if (source.type === "git") return source.url;
  const { url } = source.marketplace;
  if (!repository) return url;
  return parseGitSource(repository.startsWith("./") ? new URL(repository, `${url}/`).href : `git:${repository}`).url;
}

/** Where to get a locked package again. Settings say where it is. */
export function rootOrigin(session: Session, source: StoredSource, locked: LockedPackage): Origin {
  if (source.type === "tarball") return tarballOrigin(source, source.path, async () => readTarballFile(source.path));
  if (source.type === "npm") return releaseOrigin(session, source, { ...locked, name: source.name });
  return locked.commit
    ? gitOrigin(session, repositoryOf(source, locked), locked.commit)
    : releaseOrigin(session, source, locked);
}

/** Reads an address from the package that declares it, which may have to be fetched first. */
async function addressAt(
  session: Session,
  source: StoredSource,
  locked: LockedPackage,
  [file, ...keys]: ManifestField,
): Promise<string> {
  // Leaving the declarer out ends the search even in a lock whose entries name each other.
  const { [posix.dirname(file)]: dependency, ...others } = locked.dependencies ?? {};
  const origin = dependency
    ? await lockedOrigin(session, source, { ...locked, dependencies: others }, dependency)
    : rootOrigin(session, source, locked);
  const { dir } = await ensureContent(session, dependency ?? locked, origin);
  const folder = dependency ? (dependency.subfolder ?? "") : posix.dirname(file);
  return (await import("../resolve/spec.ts")).declaredAddress(readManifest(posix.join(dir, folder)), keys);
}

/** Where to get any part of a locked package again. */
export async function lockedOrigin(
  session: Session,
  source: StoredSource,
  locked: LockedPackage,
  artifact: Artifact,
): Promise<Origin> {
  if (artifact === locked) return rootOrigin(session, source, locked);
  if (!artifact.declaredAt) return releaseOrigin(session, source, artifact);
  const url = await addressAt(session, source, locked, artifact.declaredAt);
  if (artifact.commit) return gitOrigin(session, url, artifact.commit);
  return tarballOrigin(source, addressOf(new URL(url)), () => download(session.npm(), url, { signal: session.signal }));
}
