import type { BashResult } from "../messages.ts";
import type { BashOperations } from "../tools/index.ts";
import type { SessionCore } from "./core.ts";
import { addAside } from "./input.ts";

export interface UserBashOptions {
  /** Keeps the output from the model, as `!!` does. */
  excludeFromContext?: boolean;
  /** Echoed in `bash_execution_update` events. */
  id?: string;
  operations?: BashOperations;
}

const CANCELLED: BashResult = { output: "", exitCode: undefined, cancelled: true, truncated: false };

export function recordBashResult(
  core: SessionCore,
  command: string,
  result: BashResult,
  options: UserBashOptions = {},
): void {
  const { excludeFromContext } = options;
  addAside(core, { role: "bashExecution", command, ...result, excludeFromContext, timestamp: Date.now() });
}

/** Runs a command, and adds it and its output to the conversation. `user_bash` handlers are not asked. */
export function executeBash(
  core: SessionCore,
  command: string,
  onChunk?: (chunk: string) => void,
  options: UserBashOptions = {},
): Promise<BashResult> {
  return core.activity.alongside("bash", async (signal) => {
    const { executeBashWithOperations } = await import("../tools/shell/user-bash.ts");
    const { createLocalBashOperations } = await import("../tools/shell/local.ts");
    const { settings, cwd } = core;
    const script = [settings.getShellCommandPrefix(), command].filter(Boolean).join("\n");
    const operations = options.operations ?? createLocalBashOperations({ shellPath: settings.getShellPath() });
    const result = await executeBashWithOperations(script, cwd, operations, {
      signal,
      onChunk(delta) {
        onChunk?.(delta);
        core.emit({ type: "bash_execution_update", id: options.id, delta });
      },
    });
    recordBashResult(core, command, result, options);
    return result;
  });
}

/** A command that the user typed. A `user_bash` handler may answer it, run it elsewhere, or stop it by throwing. */
export async function runUserBash(
  core: SessionCore,
  command: string,
  onChunk?: (chunk: string) => void,
  options: UserBashOptions = {},
): Promise<BashResult> {
  const { excludeFromContext = false } = options;
  const { result, operations } = await core.activity.alongside("bash", async (signal) => {
    const takeover = await core.runner.emitUserBash({ type: "user_bash", command, excludeFromContext, cwd: core.cwd });
    return signal.aborted && !takeover?.result ? { result: CANCELLED } : { ...takeover };
  });
  if (!result) return executeBash(core, command, onChunk, { ...options, operations });
  recordBashResult(core, command, result, options);
  return result;
}
