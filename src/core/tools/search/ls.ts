import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { AgentToolResult } from "../../agent/types.ts";
import { textResult } from "../define.ts";
import type { LsOperations, LsToolDetails, LsToolInput } from "./definitions.ts";
import { presentRows, resultLimit } from "./listing.ts";

const LOCAL: LsOperations = { exists: existsSync, stat: statSync, readdir: readdirSync };

export async function ls(
  dir: string,
  input: LsToolInput,
  files: LsOperations = LOCAL,
): Promise<AgentToolResult<LsToolDetails | undefined>> {
  if (!(await files.exists(dir))) throw new Error(`${dir} does not exist.`);
  if (!(await files.stat(dir)).isDirectory()) throw new Error(`${dir} is not a folder.`);
  const names = (await files.readdir(dir)).toSorted((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
  if (names.length === 0) return textResult("(empty folder)", undefined);
  const limit = resultLimit("ls", input.limit);
  const rows: string[] = [];
  for (const name of names.slice(0, limit)) {
    try {
      rows.push((await files.stat(join(dir, name))).isDirectory() ? `${name}/` : name);
    } catch {
      // A broken link is still something that the folder holds.
      rows.push(name);
    }
  }
  const entryLimitReached = names.length > limit ? limit : undefined;
  return presentRows(rows, entryLimitReached, { entryLimitReached });
}
