import * as fs from "node:fs";
import { hostname, uptime } from "node:os";
import { join } from "node:path";
import { errorCode, PierError } from "./errors.ts";
import { isOwnerAlive, makeFolder, realPath, uniqueSuffix } from "./files.ts";
import { sleepSync } from "./time-limit.ts";

/*
 * A lock is a folder that holds one file, named after its owner. Renaming a prepared folder into place takes the
 * lock, and fails while an owner's file is there. A dead owner's file is removed by its unique name, so two
 * processes that find it together cannot remove each other's lock, and nobody waits for a timer to run out.
 */

const DEFAULT_TIMEOUT_MS = 120_000;
/** A process on another machine cannot be probed, so its lock is honoured for this long. */
const FOREIGN_LEASE_MS = 600_000;

export interface LockOptions {
  timeoutMs?: number;
  /** Called once if another process holds the lock. */
  onWait?: () => void;
}

function isAbandoned(lockDir: string, owner: string): boolean {
  const age = Date.now() - fs.statSync(join(lockDir, owner)).mtimeMs;
  if (!owner.endsWith(`@${hostname()}`)) return age > FOREIGN_LEASE_MS;
  return age > uptime() * 1000 || !isOwnerAlive(owner);
}

/** Removes a lock without a live owner. Losing a race here only means that somebody else got there first. */
function release(lockDir: string, isDone: (owner: string) => boolean): void {
  try {
    for (const owner of fs.readdirSync(lockDir)) if (isDone(owner)) fs.unlinkSync(join(lockDir, owner));
    fs.rmdirSync(lockDir);
  } catch (error) {
    if (!["ENOENT", "ENOTEMPTY", "EEXIST"].includes(errorCode(error) ?? "")) throw error;
  }
}

function tryAcquire(lockDir: string, owner: string): boolean {
  const staged = `${lockDir}.${owner}`;
  makeFolder(staged);
  try {
    fs.writeFileSync(join(staged, owner), "");
    fs.renameSync(staged, lockDir);
    return true;
  } catch (error) {
    fs.rmSync(staged, { recursive: true, force: true });
    const code = errorCode(error);
    // Windows reports an occupied target as EPERM.
    if (code === "ENOTEMPTY" || code === "EEXIST" || (code === "EPERM" && fs.existsSync(lockDir))) return false;
    throw error;
  }
}

/** Yields how long to pause before each further attempt, and returns the function that unlocks. */
function* acquire(path: string, options: LockOptions): Generator<number, () => void> {
  const lockDir = `${realPath(path)}.pier-lock`;
  const owner = `${uniqueSuffix()}@${hostname()}`;
  const deadline = Date.now() + (options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  for (let attempt = 0; !tryAcquire(lockDir, owner); attempt++) {
    release(lockDir, (other) => isAbandoned(lockDir, other));
    if (attempt === 1) options.onWait?.();
    if (Date.now() > deadline) {
      throw new PierError("LOCK_TIMEOUT", `another process is still using ${path}`, {
        hint: `wait for it to finish; if none is running, delete ${lockDir}`,
      });
    }
    yield Math.min(2 ** attempt, 50) * Math.random();
  }
  return () => release(lockDir, (other) => other === owner);
}

/** Runs `work` while no other process, and no other caller in this one, holds the lock on `path`. Not re-entrant. */
export async function withFileLock<T>(path: string, work: () => T | Promise<T>, options: LockOptions = {}): Promise<T> {
  const attempts = acquire(path, options);
  let step = attempts.next();
  for (; !step.done; step = attempts.next()) {
    const pause = step.value;
    await new Promise((resume) => setTimeout(resume, pause));
  }
  try {
    return await work();
  } finally {
    step.value();
  }
}

/** The blocking form, for short edits. Never use both forms on one path: this one would starve the other. */
export function withFileLockSync<T>(path: string, work: () => T, options: LockOptions = {}): T {
  const attempts = acquire(path, options);
  let step = attempts.next();
  for (; !step.done; step = attempts.next()) sleepSync(step.value);
  try {
    return work();
  } finally {
    step.value();
  }
}
