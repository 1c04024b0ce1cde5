import { constants } from "node:os";
import { type RunOptions, type RunOutcome, runProcess } from "../core/process/run.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

let running = 0;

/** A front end that handles the signal itself also decides when to exit. */
function exitUnlessHandled(signal: (typeof SIGNALS)[number]): void {
  if (process.listenerCount(signal) === 1) process.exit(128 + constants.signals[signal]);
}

/** Runs a program that cannot outlive this process. An exit ends it, so a fatal signal is turned into one meanwhile. */
export async function runChild(program: string, args: string[], options: RunOptions): Promise<RunOutcome> {
  if (running++ === 0) for (const signal of SIGNALS) process.on(signal, exitUnlessHandled);
  try {
    return await runProcess(program, args, options);
  } finally {
    if (--running === 0) for (const signal of SIGNALS) process.off(signal, exitUnlessHandled);
  }
}
