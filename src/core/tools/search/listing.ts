import type { AgentToolResult } from "../../agent/types.ts";
import { textResult, withNotes } from "../define.ts";
import { formatSize, type TruncationResult, truncateHead } from "../truncate.ts";
import { DEFAULT_LIMITS } from "./definitions.ts";

export function resultLimit(tool: keyof typeof DEFAULT_LIMITS, requested: number | undefined): number {
  return Math.max(1, Math.floor(requested ?? DEFAULT_LIMITS[tool]));
}

/** Rows within the size limit. `limitReached` is the limit on results, if more were found than it allows. */
export function presentRows<Details extends object>(
  rows: string[],
  limitReached: number | undefined,
  details: Details,
): AgentToolResult<(Details & { truncation?: TruncationResult }) | undefined> {
  const head = truncateHead(rows.join("\n"), { maxLines: Number.MAX_SAFE_INTEGER });
  const text = withNotes(head.content, [
    head.truncated && `Cut off at ${formatSize(head.maxBytes)}. Narrow the search to see the rest.`,
    !head.truncated &&
      !!limitReached &&
      `There are more than ${limitReached} results. Raise limit or narrow the search.`,
  ]);
  const all = { ...details, truncation: head.truncated ? head : undefined };
  return textResult(text, Object.values(all).some(Boolean) ? all : undefined);
}
