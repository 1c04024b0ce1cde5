import { errorCode, errorMessage } from "../base/errors.ts";
import { resolvePath } from "../base/paths.ts";
import { runProcess } from "./process/run.ts";

export type { BashResult } from "./messages.ts";

const DEFAULT_MAX_BUFFER = 256 * 1024 * 1024;

export interface ExecOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** In milliseconds. */
  timeout?: number;
  /** The most bytes to accept from both streams together. A program that prints more is stopped. */
  maxBuffer?: number;
  /** Pier only: its whole environment. */
  env?: NodeJS.ProcessEnv;
  /** Pier only: its standard input. */
  input?: string;
}

export interface ExecResult extends Record<"stdout" | "stderr", string> {
  code: number;
  /** Whether it was stopped for the signal, the timeout or `maxBuffer`. */
  killed: boolean;
  truncated: boolean;
}

/** `pi.exec`. A program that cannot be started is a failed result too, with the reason in `stderr`. */
export async function execCommand(
  program: string,
  args: string[],
  cwd: string,
  options: ExecOptions = {},
): Promise<ExecResult> {
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const overflow = new AbortController();
  let room = options.maxBuffer ?? DEFAULT_MAX_BUFFER;
  try {
    const { exitCode, stoppedBy } = await runProcess(program, args, {
      cwd: resolvePath(options.cwd ?? ".", cwd),
      env: options.env,
      input: options.input,
      timeoutMs: options.timeout,
      signal: options.signal ? AbortSignal.any([options.signal, overflow.signal]) : overflow.signal,
      onData(data, stream) {
        if (room > 0) output[stream].push(data.subarray(0, room));
        room -= data.length;
        if (room < 0) overflow.abort();
      },
    });
    const truncated = room < 0;
    return {
      stdout: Buffer.concat(output.stdout).toString(),
      stderr: Buffer.concat(output.stderr).toString(),
      code: truncated ? exitCode || 1 : exitCode,
      killed: stoppedBy !== undefined,
      truncated,
    };
  } catch (error) {
    if (errorCode(error) === "ERR_INVALID_ARG_TYPE") throw error;
    return { stdout: "", stderr: errorMessage(error), code: 1, killed: false, truncated: false };
  }
}
