import { readFileSync } from "node:fs";
import { errorCode, PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { parseGitSource } from "../git/source.ts";
import type { Artifact } from "../lock/types.ts";
import { registryFor } from "../npm/config.ts";
import { download, type Preview } from "../npm/http.ts";
import { fetchPackument, tarballUrl } from "../npm/packument.ts";
import type { Session } from "../session.ts";
import { identityOf, type StoredSource } from "../source.ts";
import type { Origin } from "./content.ts";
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

/** Where to get a part of a locked package again. Settings say where the package itself is. */
export function lockedOrigin(session: Session, source: StoredSource, artifact: Artifact, isRoot: boolean): Origin {
  const { name = "", version = "", commit, url } = artifact;
  if (commit) {
    const declared = source.type === "plugin" ? source.marketplace : source;
    const isDeclared = isRoot && declared.type === "git" && (source.type === "git" || !url);
    return gitOrigin(session, isDeclared ? declared.url : parseGitSource(`git:${url}`).url, commit);
  }
  const origin = (label: string, fetch: Origin["fetch"]): Origin => ({
    label,
    fetch,
    mismatch: () => lockMismatch(label, source),
  });
  if (isRoot && source.type === "tarball") return origin(source.path, async () => readTarballFile(source.path));
  if (url && !isRoot) return origin(url, () => download(session.npm(), url, { signal: session.signal }));
  const published = isRoot && source.type === "npm" ? source.name : name;
  return origin(`npm:${published}@${version}`, (preview) => fetchLockedRelease(session, published, version, preview));
}
