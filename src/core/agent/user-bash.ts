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

export function recordBashResult(
  core: SessionCore,
  command: string,
  result: BashResult,
  options: UserBashOptions = {},
): void {
  const { excludeFromContext } = options;
  addAside(core, { role: "bashExecution", command, ...result, excludeFromContext, timestamp: Date.now() });
}

/** Runs a command that the user typed, and adds it and its output to the conversation. */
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
