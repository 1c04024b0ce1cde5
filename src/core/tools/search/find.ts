import { existsSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import type { AgentToolResult } from "../../agent/types.ts";
import { textResult } from "../define.ts";
import type { FindOperations, FindToolDetails, FindToolInput } from "./definitions.ts";
import { presentRows, resultLimit } from "./listing.ts";
import { matchGlob, toPosix, walk } from "./walk.ts";

function localOperations(signal: AbortSignal | undefined): FindOperations {
  return {
    exists: existsSync,
    async glob(pattern, dir, { limit }) {
      const matches = matchGlob(pattern.startsWith(`${dir}/`) ? pattern.slice(dir.length) : pattern);
      const found: string[] = [];
      for await (const { path } of walk(dir, signal)) {
        if (matches(path.replace(/\/$/, "")) && found.push(path) >= limit) break;
      }
      return found;
    },
  };
}

export async function find(
  dir: string,
  input: FindToolInput,
  operations?: FindOperations,
  signal?: AbortSignal,
): Promise<AgentToolResult<FindToolDetails | undefined>> {
  const files = operations ?? localOperations(signal);
  if (!(await files.exists(dir))) throw new Error(`${dir} does not exist.`);
  const limit = resultLimit("find", input.limit);
  // One more than the limit shows whether anything is left out.
  const found = await files.glob(input.pattern || "*", dir, {
    ignore: ["**/node_modules/**", "**/.git/**"],
    limit: limit + 1,
  });
  if (found.length === 0) return textResult("No files match.", undefined);
  const rows = found.slice(0, limit).map((path) => toPosix(isAbsolute(path) ? relative(dir, path) : path));
  const resultLimitReached = found.length > limit ? limit : undefined;
  return presentRows(rows, resultLimitReached, { resultLimitReached });
}
