import { isUtf8 } from "node:buffer";
import type { AgentToolResult } from "../../agent/types.ts";
import { textResult } from "../define.ts";
import { applyEdits } from "./apply-edits.ts";
import type { EditOperations, EditToolDetails, EditToolInput } from "./definitions.ts";
import { describeChange } from "./diff.ts";
import { localFiles } from "./local.ts";

export async function editFile(
  path: string,
  input: EditToolInput,
  files: EditOperations = localFiles,
  signal?: AbortSignal,
): Promise<AgentToolResult<EditToolDetails>> {
  await files.access(path);
  const bytes = await files.readFile(path);
  if (!isUtf8(bytes)) {
    throw new Error(
      `${input.path} is not UTF-8 text, and editing it here would damage it. Nothing was changed. Use a command that keeps its encoding, such as sed or iconv.`,
    );
  }
  // Unlike readText, this keeps a byte-order mark, so that it is written back.
  const before = bytes.toString();
  const after = applyEdits(before, input.edits, input.path);
  signal?.throwIfAborted();
  await files.writeFile(path, after);
  const count = input.edits.length;
  return textResult(
    `Made ${count} ${count === 1 ? "edit" : "edits"} in ${input.path}.`,
    describeChange(input.path, before, after),
  );
}
