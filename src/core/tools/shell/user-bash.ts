import { plainText } from "../../../base/plain-text.ts";
import type { BashResult } from "../../messages.ts";
import type { BashOperations } from "./definition.ts";
import { OutputCollector } from "./output.ts";

export interface UserBashOptions {
  onChunk?(text: string): void;
  signal?: AbortSignal;
}

/** Runs a `!` command. Its output is fit for a terminal, and cancelling it is a result, not an error. */
export async function executeBashWithOperations(
  command: string,
  cwd: string,
  operations: BashOperations,
  { onChunk, signal }: UserBashOptions = {},
): Promise<BashResult> {
  const output = new OutputCollector();
  const decoder = new TextDecoder();
  const onData = (data: Buffer): void => {
    output.add(data);
    onChunk?.(plainText(decoder.decode(data, { stream: true })));
  };
  const { exitCode } = await operations.exec(command, cwd, { onData, signal }).catch((error: unknown) => {
    if (signal?.aborted) return { exitCode: null };
    output.finish();
    throw error;
  });
  const { truncation, ...saved } = output.finish();
  const cancelled = signal?.aborted ?? false;
  return {
    output: plainText(truncation.content),
    exitCode: exitCode ?? undefined,
    cancelled,
    truncated: truncation.truncated,
    ...saved,
  };
}
