import * as fs from "node:fs";
import { join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { integrityOf } from "../digest.ts";
import type { Artifact } from "../lock/types.ts";
import type { Preview } from "../npm/http.ts";
import type { Session } from "../session.ts";
import { type FileIndex, isUntouched, readIndex } from "./files.ts";
import { contentId, storePath } from "./paths.ts";

/*
 * An artifact is unpacked once, and its archive is kept beside its files. The archive is what the lock's hash
 * describes, so files can be checked against the lock, and repaired, with no network.
 */

export const ARCHIVE_FILE = "archive";

export interface ContentIndex extends FileIndex {
  /** Of the archive. The lock has none for a commit. */
  integrity: string;
}

export interface Content extends FileIndex {
  /** Holds the files. Never hand it out for writing. */
  dir: string;
}

/** How to get an artifact that the store lacks. */
export interface Origin {
  label: string;
  fetch(preview?: Preview): Promise<Buffer>;
  /** The error for bytes that are not the artifact's. */
  mismatch?(): PierError;
}

export function contentDir(agentDir: string, artifact: Artifact): string {
  return storePath(agentDir, "content", contentId(artifact));
}

/** Undefined if it is gone, or no longer matches its hash. */
export function readStoredArchive(agentDir: string, artifact: Artifact): Buffer | undefined {
  const dir = contentDir(agentDir, artifact);
  const expected = artifact.integrity ?? readIndex<ContentIndex>(dir)?.integrity;
  if (!expected || !fs.existsSync(join(dir, ARCHIVE_FILE))) return undefined;
  const bytes = fs.readFileSync(join(dir, ARCHIVE_FILE));
  return integrityOf(bytes, expected) === expected ? bytes : undefined;
}

export async function obtainArchive(
  session: Session,
  artifact: Artifact,
  origin: Origin,
  preview?: Preview,
): Promise<Buffer> {
  const stored = readStoredArchive(session.agentDir, artifact);
  if (stored) return stored;
  session.context.onProgress?.(`Fetching ${origin.label}`);
  const bytes = await origin.fetch(preview);
  if (!artifact.integrity || integrityOf(bytes, artifact.integrity) === artifact.integrity) return bytes;
  throw (
    origin.mismatch?.() ??
    new PierError("INTEGRITY_MISMATCH", `${origin.label} does not match the hash that its registry gives`, {
      detail: "The download was damaged or tampered with. Nothing was changed.",
      hint: "try again; if it persists, tell whoever runs the registry",
    })
  );
}

export function readIntactContent(dir: string): Content | undefined {
  const index = readIndex(dir);
  const isIntact = index?.files.every(([path, size]) => isUntouched(`${dir}/files/${path}`, size));
  return index && isIntact ? { ...index, dir: join(dir, "files") } : undefined;
}

/** An artifact's files, as they were published. */
export function ensureContent(session: Session, artifact: Artifact, origin: Origin): Promise<Content> {
  return session.once(
    `content ${contentId(artifact)}`,
    async () =>
      readIntactContent(contentDir(session.agentDir, artifact)) ??
      (await import("./unpack.ts")).unpackContent(session, artifact, origin),
  );
}

/** Marks an artifact's files as damaged, for when an edit has kept their size and time. Its archive stays. */
export function distrustContent(agentDir: string, artifact: Artifact): void {
  fs.rmSync(join(contentDir(agentDir, artifact), "files"), { recursive: true, force: true });
}
