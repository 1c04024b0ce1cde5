import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { realPath } from "pier-agent";
import { type Boundary, drawBoundary } from "./boundary/boundary.ts";
import { findSharedFiles } from "./boundary/hard-links.ts";
import { findProtectedPaths } from "./boundary/protected.ts";
import { findSandbox, type Sandbox } from "./boundary/sandbox.ts";
import type { Policy } from "./policy.ts";
import { RehearsalCopy } from "./rehearsal/copy.ts";
import type { Rehearsal } from "./rehearsal/report.ts";

/** What one session's checks and tools share. */
export interface Workspace {
  policy: Policy;
  /** The commands' `$TMPDIR`, which lasts as long as the session. */
  tempDir: string;
  rehearsal?: Rehearsal;
  /** Drawn afresh for each call, because extensions and links come and go. */
  boundary(): Boundary;
  sandbox(): Promise<Sandbox>;
  sharedFiles(): Promise<string[]>;
  close(): void;
}

export function openWorkspace(pi: ExtensionAPI, policy: Policy, cwd: string): Workspace {
  const scratch = realPath(mkdtempSync(join(tmpdir(), "pi-guard-")));
  const tempDir = join(scratch, "tmp");
  mkdirSync(tempDir);
  const copy = policy.rehearse ? new RehearsalCopy(policy.writable, scratch) : undefined;
  let sandbox: Promise<Sandbox> | undefined;
  let sharedFiles: Promise<string[]> | undefined;
  const close = (): void => {
    process.off("exit", close);
    try {
      rmSync(scratch, { recursive: true, force: true });
    } catch {
      // A command may have left a read-only folder. The system clears its temporary folder in time.
    }
  };
  process.on("exit", close);
  return {
    policy,
    tempDir,
    rehearsal: copy && { copy, ran: [], skipped: [] },
    boundary: () =>
      drawBoundary(policy, findProtectedPaths(pi, policy, cwd), tempDir, copy?.locate ?? ((path) => path)),
    sandbox: () => (sandbox ??= findSandbox(pi, policy)),
    sharedFiles: () => (sharedFiles ??= findSharedFiles(copy ? [] : policy.writable)),
    close,
  };
}
