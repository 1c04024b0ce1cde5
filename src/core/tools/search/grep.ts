import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { AgentToolResult } from "../../agent/types.ts";
import { formatSize, truncateLine } from "../truncate.ts";
import type { GrepOperations, GrepToolDetails, GrepToolInput } from "./definitions.ts";
import { presentRows, resultLimit } from "./listing.ts";
import { compilePattern, type Hit, matchLines, withinTimeLimit } from "./match-lines.ts";
import { matchGlob, walk } from "./walk.ts";

const MAX_FILE_BYTES = 128 * 1024 * 1024;
/** Starting the time limit costs a thread, so files are matched many at a time. */
const BATCH_CHARACTERS = 1024 * 1024;

const LOCAL: GrepOperations = { isDirectory: (path) => statSync(path).isDirectory() };

interface TextFile {
  path: string;
  text: string;
}

async function* filesUnder(
  root: string,
  glob: string | undefined,
  signal: AbortSignal | undefined,
): AsyncIterable<string> {
  const isWanted = glob ? matchGlob(glob) : undefined;
  for await (const { path, isFile } of walk(root, signal)) if (isFile && (isWanted?.(path) ?? true)) yield path;
}

async function* readInBatches(
  root: string,
  paths: AsyncIterable<string> | string[],
  skipped: string[],
): AsyncIterable<TextFile[]> {
  const decoder = new TextDecoder();
  let batch: TextFile[] = [];
  let size = 0;
  for await (const path of paths) {
    try {
      const stats = statSync(join(root, path));
      if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new RangeError(path);
      const bytes = readFileSync(join(root, path));
      if (bytes.length === 0 || bytes.includes(0)) continue;
      batch.push({ path, text: decoder.decode(bytes) });
      size += bytes.length;
    } catch {
      skipped.push(path);
    }
    if (size < BATCH_CHARACTERS) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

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
  const batches = (await files.isDirectory(target))
    ? readInBatches(target, filesUnder(target, input.glob, signal), skipped)
    : readInBatches(dirname(target), [basename(target)], skipped);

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
  for await (const batch of batches) {
    withinTimeLimit(() => {
      for (const { path, text } of batch)
        for (const hit of matchLines(text, pattern, context, limit + 1 - matches)) add(path, hit);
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
