import { dirname } from "node:path";
import type { AgentToolResult } from "../../agent/types.ts";
import { textResult } from "../define.ts";
import { formatSize } from "../truncate.ts";
import type { WriteOperations, WriteToolInput } from "./definitions.ts";
import { localFiles } from "./local.ts";

export async function writeFile(
  path: string,
  input: WriteToolInput,
  files: WriteOperations = localFiles,
  signal?: AbortSignal,
): Promise<AgentToolResult<undefined>> {
  signal?.throwIfAborted();
  await files.mkdir(dirname(path));
  await files.writeFile(path, input.content);
  return textResult(`Saved ${input.path} (${formatSize(Buffer.byteLength(input.content))}).`, undefined);
}
