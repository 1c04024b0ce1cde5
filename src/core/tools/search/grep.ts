import { statSync } from "node:fs";
import type { AgentToolResult } from "../../agent/types.ts";
import { formatSize, truncateLine } from "../truncate.ts";
import type { GrepOperations, GrepToolDetails, GrepToolInput } from "./definitions.ts";
import { presentRows, resultLimit } from "./listing.ts";
import { compilePattern, type Hit, matchLines, withinTimeLimit } from "./match-lines.ts";
import { MAX_FILE_BYTES, readTextFiles } from "./text-files.ts";

const LOCAL: GrepOperations = { isDirectory: (path) => statSync(path).isDirectory() };

export async function grep(
  target: string,
  input: GrepToolInput,
  files: GrepOperations = LOCAL,
  signal?: AbortSignal,
): Promise<AgentToolResult<GrepToolDetails | undefined>> {
  const pattern = compilePattern(input);
  const limit = resultLimit("grep", input.limit);
  const context = Math.max(0, Math.floor(input.context ?? 0));
  const skipped: string[] = [];
  const isFolder = await files.isDirectory(target);
  const decoder = new TextDecoder();

  const rows: string[] = [];
  let matches = 0;
  let linesTruncated: true | undefined;
  const add = (path: string, { line, text, isMatch }: Hit): void => {
    if (isMatch) matches++;
    if (matches > limit) return;
    const shown = truncateLine(text);
    linesTruncated ||= shown.wasTruncated || undefined;
    rows.push(isMatch ? `${path}:${line}: ${shown.text}` : `${path}-${line}- ${shown.text}`);
  };
  for await (const batch of readTextFiles(target, { isFolder, glob: input.glob, skipped, signal })) {
    withinTimeLimit(() => {
      for (const { path, bytes } of batch) {
        for (const hit of matchLines(decoder.decode(bytes), pattern, context, limit + 1 - matches)) add(path, hit);
        if (matches > limit) return;
      }
    });
    if (matches > limit) break;
  }
  if (rows.length === 0) rows.push("No lines match.");
  if (skipped.length > 0)
    rows.push(
      "",
      `[Not searched, being unreadable or over ${formatSize(MAX_FILE_BYTES)}: ${skipped.slice(0, 20).join(", ")}]`,
    );
  const matchLimitReached = matches > limit ? limit : undefined;
  return presentRows(rows, matchLimitReached, { matchLimitReached, linesTruncated });
}
