import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { errorCode } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { getAgentDir } from "../../base/paths.ts";
import type { SessionHeader } from "./entries.ts";
import { readHeader, withOpenFile } from "./read.ts";

function folderNameFor(cwd: string): string {
  // File systems allow 255 bytes in a name. Sessions that share a folder are told apart by their headers.
  const name = Buffer.from(
    resolve(cwd)
      .replace(/^[/\\]/, "")
      .replace(/[/\\:]/g, "-"),
  );
  return `--${name.length > 251 ? name.toString("utf8", 0, 248) : name.toString()}--`;
}

export function getDefaultSessionDir(cwd: string, agentDir: string = getAgentDir()): string {
  return join(agentDir, "sessions", folderNameFor(cwd));
}

export function sessionFileName({ timestamp, id }: SessionHeader): string {
  return `${timestamp.replace(/[:.]/g, "-")}_${id}.jsonl`;
}

function pathsIn(dir: string): string[] {
  return statIfPresent(dir)?.isDirectory() ? readdirSync(dir).map((name) => join(dir, name)) : [];
}

/** The session files in `dir`, or those of every project. The most recently written comes first. */
export function listSessionFiles(dir?: string): string[] {
  const dirs = dir === undefined ? pathsIn(join(getAgentDir(), "sessions")) : [dir];
  return dirs
    .flatMap(pathsIn)
    .flatMap((path) => {
      const stats = path.endsWith(".jsonl") ? statIfPresent(path) : undefined;
      return stats?.isFile() ? [{ path, written: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.written - a.written || (a.path < b.path ? 1 : -1))
    .map(({ path }) => path);
}

/** Undefined for a file that has gone or is somebody else's, since a search should pass over those. */
export function peekFile<T>(path: string, read: (fd: number) => T): T | undefined {
  try {
    return withOpenFile(path, "r", read);
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "EACCES") return undefined;
    throw error;
  }
}

/**
 * Whether a session found in `dir` belongs to `cwd`. A chosen folder is shared by all projects. A default one
 * is shared by paths such as `/a/b` and `/a-b`, and anything else in it was moved there on purpose.
 */
export function belongsTo(cwd: string, dir: string, session: { cwd: string }): boolean {
  if (!session.cwd || resolve(session.cwd) === resolve(cwd)) return true;
  return dir === getDefaultSessionDir(cwd) && folderNameFor(session.cwd) !== folderNameFor(cwd);
}

export interface FoundSession {
  path: string;
  header: SessionHeader;
}

/** Reads headers only, newest first, and only as far as the caller goes. */
export function* findSessions(dir?: string, cwd?: string): Generator<FoundSession> {
  for (const path of listSessionFiles(dir)) {
    const header = peekFile(path, readHeader);
    if (header && (!cwd || !dir || belongsTo(cwd, dir, header))) yield { path, header };
  }
}
