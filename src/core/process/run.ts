import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { constants } from "node:os";
import { signalTree } from "./kill-tree.ts";

/** How long a process has to tidy up between SIGTERM and SIGKILL. */
const KILL_GRACE_MS = 1000;
/** A background process can hold the pipes for ever. After an exit they are read until a pause, within a limit. */
const DRAIN_PAUSE_MS = 100;
const DRAIN_LIMIT_MS = 2000;
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Its standard input, which is otherwise empty. */
  input?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Gives it a process group of its own, and no terminal to read from or draw on. */
  detached?: boolean;
  /** Runs `program` as a line for the system's shell. */
  shell?: boolean;
  onData(data: Buffer, stream: "stdout" | "stderr"): void;
}

export interface RunOutcome {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  exitCode: number;
  stoppedBy?: "abort" | "timeout";
}

const running = new Set<number>();

function killRunning(): void {
  signalTree(running, "SIGKILL");
}

function track(pid: number): () => void {
  if (running.size === 0) process.on("exit", killRunning);
  running.add(pid);
  return () => {
    running.delete(pid);
    if (running.size === 0) process.off("exit", killRunning);
  };
}

function readUntilExit(child: ChildProcess, onData: RunOptions["onData"]): Promise<number> {
  return new Promise((resolve, reject) => {
    let pause: NodeJS.Timeout | undefined;
    let drainEnd = 0;
    for (const name of ["stdout", "stderr"] as const) {
      child[name]?.on("data", (data: Buffer) => {
        onData(data, name);
        if (pause && Date.now() < drainEnd) pause.refresh();
      });
    }
    const finish = (): void => {
      clearTimeout(pause);
      // Closing the pipes would end a background process at its next write.
      for (const stream of [child.stdout, child.stderr] as Socket[]) stream.removeAllListeners("data").resume().unref();
      resolve(child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"]);
    };
    child.once("error", reject);
    child.once("close", finish);
    child.once("exit", () => {
      drainEnd = Date.now() + DRAIN_LIMIT_MS;
      // Timers run before pending reads, so a late timer must let those through first.
      pause = setTimeout(() => setImmediate(finish), DRAIN_PAUSE_MS);
    });
  });
}

/**
 * Runs a program. An abort, a timeout or the end of this process ends it and all that it started.
 * Rejects only when it cannot be started.
 */
export async function runProcess(program: string, args: string[], options: RunOptions): Promise<RunOutcome> {
  const { cwd, env, input, shell, signal, timeoutMs } = options;
  if (signal?.aborted) return { exitCode: 128 + constants.signals.SIGTERM, stoppedBy: "abort" };
  const detached = options.detached && process.platform !== "win32";
  const stdin = input === undefined ? "ignore" : "pipe";
  const child = spawn(program, args, { cwd, env, detached, shell, windowsHide: true, stdio: [stdin, "pipe", "pipe"] });
  // A program is free to exit without reading its input.
  child.stdin?.on("error", () => {}).end(input);
  const exit = readUntilExit(child, options.onData);
  const { pid } = child;
  if (pid === undefined) return { exitCode: await exit };

  let stoppedBy: RunOutcome["stoppedBy"];
  let tree: Set<number> | undefined;
  let timer: NodeJS.Timeout | undefined;
  const kill = (): void => void (tree && signalTree(tree, "SIGKILL"));
  const stop = (reason: RunOutcome["stoppedBy"]): void => {
    if (stoppedBy) return;
    stoppedBy = reason;
    tree = signalTree([pid], "SIGTERM");
    clearTimeout(timer);
    timer = setTimeout(kill, KILL_GRACE_MS);
  };
  const onAbort = (): void => stop("abort");
  if (timeoutMs && timeoutMs > 0) timer = setTimeout(stop, Math.min(timeoutMs, MAX_TIMER_MS), "timeout");
  signal?.addEventListener("abort", onAbort);
  const untrack = track(pid);
  try {
    return { exitCode: await exit, stoppedBy };
  } finally {
    kill();
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
    untrack();
  }
}
