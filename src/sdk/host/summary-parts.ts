/* For packages that write summaries of their own, and want to divide a conversation as the host does. */
import { collectFileOperations } from "../../core/compaction/files.ts";
import { findCut, findTurnStartIndex } from "../../core/compaction/prepare.ts";
import { estimateTokens } from "../../core/compaction/tokens.ts";
import type { FileOperations } from "../../core/compaction/types.ts";
import type { AgentMessage } from "../../core/messages.ts";
import { sessionEntryToContextMessages } from "../../core/session/context.ts";
import type { SessionEntry } from "../../core/session/entries.ts";

export interface CutPointResult {
  firstKeptEntryIndex: number;
  /** Where the task began that the cut divides, or -1. */
  turnStartIndex: number;
  isSplitTurn: boolean;
}

export interface BranchPreparation {
  messages: AgentMessage[];
  fileOps: FileOperations;
  totalTokens: number;
}

/** Where to cut the entries from `start` to before `end`, so that about `keepRecentTokens` stay. */
export function findCutPoint(
  entries: SessionEntry[],
  start: number,
  end: number,
  keepRecentTokens: number,
): CutPointResult {
  const located = entries
    .slice(start, end)
    .flatMap((entry, at) => sessionEntryToContextMessages(entry).map((message) => ({ message, index: start + at })))
    .filter(({ message }) => message.role !== "system");
  const messages = located.map(({ message }) => message);
  const firstKeptEntryIndex = located[findCut(messages, keepRecentTokens, false)]?.index ?? start;
  const taskStart = findTurnStartIndex(entries, firstKeptEntryIndex, start);
  const isSplitTurn = taskStart !== -1 && taskStart < firstKeptEntryIndex;
  return { firstKeptEntryIndex, turnStartIndex: isSplitTurn ? taskStart : -1, isSplitTurn };
}

/** The newest messages of a branch that fit `tokenBudget`, without tool results. A budget of 0 is no limit. */
export function prepareBranchEntries(entries: SessionEntry[], tokenBudget = 0): BranchPreparation {
  const all = entries.flatMap(sessionEntryToContextMessages);
  const messages = all.filter(({ role }) => role !== "system" && role !== "toolResult");
  let totalTokens = messages.reduce((sum, message) => sum + estimateTokens(message), 0);
  while (tokenBudget > 0 && totalTokens > tokenBudget) totalTokens -= estimateTokens(messages.shift() as AgentMessage);
  return { messages, totalTokens, fileOps: collectFileOperations(all, entries) };
}
