import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import { getAgentDir, PierError, readVersionedJson, realPath, withFileLock, writeFileAtomic } from "pier-agent";
import type { Workflow } from "./definition.ts";
import type { Step } from "./schema.ts";

const VERSION = 1;
/** Long enough to clear away the lock of a process that was killed. */
const LOCK_WAIT_MS = 1000;

export interface StepRecord {
  id: string;
  /** `started`: its action may have had effects. `acted`: the action is over, and only its check remains. */
  status: "started" | "acted" | "done" | "skipped";
  /** Of the step's definition, to notice an edit. */
  fingerprint: string;
  output?: unknown;
}

export interface Checkpoint {
  version: number;
  startedAt: string;
  inputs: Record<string, unknown>;
  /** In the workflow's order. Only the last can be unfinished. */
  steps: StepRecord[];
  isFinished: boolean;
}

export function digest(data: unknown): string {
  return createHash("sha256").update(JSON.stringify(data)).digest("hex").slice(0, 16);
}

/** Its check, approval and attempts may be edited freely, since they do not change what a finished step did. */
export function fingerprint({ id, prompt, tool, args, output }: Step): string {
  return digest([id, prompt, tool, args, output]);
}

/** A workflow has one run at a time in each working folder. */
export function checkpointPath({ path }: Workflow, cwd: string): string {
  return join(getAgentDir(), "pier", "workflow", `${basename(path)}-${digest([realPath(path), realPath(cwd)])}.json`);
}

export function newCheckpoint(inputs: Record<string, unknown>): Checkpoint {
  return { version: VERSION, startedAt: new Date().toISOString(), inputs, steps: [], isFinished: false };
}

export function readCheckpoint(path: string, { name }: Workflow): Checkpoint | undefined {
  return readVersionedJson<Checkpoint>(path, {
    version: VERSION,
    isWhole: ({ steps }) => Array.isArray(steps),
    hint: `it is not known which steps have run; /workflow reset ${name} starts from the first`,
  });
}

/** On disk before it returns. Outputs may be confidential, so the file is private. */
export function writeCheckpoint(path: string, checkpoint: Checkpoint): void {
  writeFileAtomic(path, `${JSON.stringify(checkpoint, null, 2)}\n`, { mode: 0o600 });
}

export async function withRunLock<Result>(
  path: string,
  { name }: Workflow,
  work: () => Promise<Result>,
): Promise<Result> {
  try {
    return await withFileLock(path, work, { timeoutMs: LOCK_WAIT_MS });
  } catch (error) {
    if (!(error instanceof PierError && error.code === "LOCK_TIMEOUT")) throw error;
    throw new PierError("ALREADY_RUNNING", `${name} is already running in this folder`, {
      hint: "wait for it to finish",
    });
  }
}
