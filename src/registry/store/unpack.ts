import * as fs from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { uniqueSuffix } from "../../base/files.ts";
import { integrityOf } from "../digest.ts";
import type { Artifact } from "../lock/types.ts";
import { forEachPaced } from "../pace.ts";
import type { Session } from "../session.ts";
import { type Archive, readArchive } from "./archive.ts";
import {
  ARCHIVE_FILE,
  type Content,
  type ContentIndex,
  contentDir,
  type Origin,
  obtainArchive,
  readIntactContent,
} from "./content.ts";
import { discard, publish, writeStoreFile } from "./files.ts";
import { omissionsOf } from "./omissions.ts";
import { foldersOf, unsafeArchive } from "./safe-paths.ts";

/** A large download is inflated as it arrives. That reading counts only once its bytes have passed the hash. */
async function fetchAndRead(
  session: Session,
  artifact: Artifact,
  origin: Origin,
): Promise<{ bytes: Buffer; archive: Archive }> {
  let early: { input: PassThrough; reading: Promise<Archive>; size: number } | undefined;
  const preview = (piece: Buffer, offset: number): void => {
    if (offset === 0) {
      early?.input.destroy();
      const input = new PassThrough({ objectMode: true });
      early = { input, reading: readArchive(input, origin.label), size: 0 };
      early.reading.catch(() => {});
    }
    if (!early) return;
    early.input.write(piece);
    early.size += piece.length;
  };
  try {
    const bytes = await obtainArchive(session, artifact, origin, preview);
    if (early?.size !== bytes.length) return { bytes, archive: await readArchive(bytes, origin.label) };
    early.input.end();
    return { bytes, archive: await early.reading };
  } finally {
    early?.input.destroy();
  }
}

/** Makes an artifact's folder in the store, in place of a damaged one if there is one. */
export async function unpackContent(session: Session, artifact: Artifact, origin: Origin): Promise<Content> {
  const { bytes, archive } = await fetchAndRead(session, artifact, origin);
  const { files, links, strayLinks } = archive;
  session.signal.throwIfAborted();
  // A repository is not made for publishing, and often has a link to something on its author's machine.
  if (strayLinks[0] && !artifact.commit) throw unsafeArchive(origin.label, `${strayLinks[0]} links to outside it.`);

  const built = join(session.staging, uniqueSuffix());
  // Recursive also so that two names that differ in case can share a folder where the file system merges them.
  for (const folder of ["", ...foldersOf([...files.keys(), ...links.keys()])]) {
    fs.mkdirSync(`${built}/files/${folder}`, { recursive: true });
  }
  await forEachPaced(files, ([path, { chunks, executable }]) =>
    writeStoreFile(`${built}/files/${path}`, chunks, executable),
  );
  for (const [path, target] of links) fs.symlinkSync(target, `${built}/files/${path}`);
  fs.writeFileSync(join(built, ARCHIVE_FILE), bytes);
  const index: ContentIndex = {
    integrity: artifact.integrity ?? integrityOf(bytes),
    files: [...files].map(([path, { size }]) => [path, size]),
    links: [...links],
    omissions: artifact.commit ? omissionsOf(archive) : [],
  };
  const dir = contentDir(session.agentDir, artifact);
  if (fs.existsSync(dir) && !readIntactContent(dir)) discard(dir, session.staging);
  publish(built, dir, index);
  return { ...index, dir: join(dir, "files") };
}
