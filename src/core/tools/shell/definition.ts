import { type BuiltinDefinition, objectSchema } from "../define.ts";
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, type TruncationResult } from "../truncate.ts";

export type BashToolInput = { command: string; timeout?: number };

export interface BashExecOptions {
  onData(data: Buffer): void;
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** In seconds. */
  timeout?: number;
}

/** Replace this to run commands elsewhere. `exec` rejects with `aborted` or `timeout:<seconds>` when it stops one. */
export interface BashOperations {
  exec(command: string, cwd: string, options: BashExecOptions): Promise<{ exitCode: number | null }>;
}

export type BashSpawnContext = { command: string; cwd: string; env: NodeJS.ProcessEnv };
export type BashSpawnHook = (context: BashSpawnContext) => BashSpawnContext;

export interface BashToolOptions {
  operations?: BashOperations;
  shellPath?: string;
  /** Runs before every command, in the same shell. */
  commandPrefix?: string;
  /** Has the last word on what runs, where, and with which variables. */
  spawnHook?: BashSpawnHook;
  /** False withholds `PI_SESSION_ID` and its companions. */
  exposeSessionEnvironment?: boolean;
}

export interface BashToolDetails {
  truncation?: TruncationResult;
  fullOutputPath?: string;
  fullOutputError?: string;
}

export function createBashToolDefinition(
  cwd: string,
  options: BashToolOptions = {},
): BuiltinDefinition<BashToolInput, BashToolDetails | undefined> {
  return {
    name: "bash",
    label: "bash",
    description: `Run a command in a fresh bash shell in the working directory, with no input and no terminal. You get the last ${DEFAULT_MAX_LINES} lines or ${DEFAULT_MAX_BYTES / 1024} KB of what it prints; longer output is also saved to a file.`,
    promptSnippet: "Run a shell command",
    parameters: objectSchema<BashToolInput>(
      {
        command: { type: "string", description: "The command line or script" },
        timeout: { type: "number", description: "Seconds after which to stop it. By default there is no limit" },
      },
      ["command"],
    ),
    async execute(_id, input, signal, onUpdate, ctx) {
      const { runBashTool } = await import("./bash.ts");
      return runBashTool(input, { ...options, cwd, signal, onUpdate, ctx });
    },
  };
}
