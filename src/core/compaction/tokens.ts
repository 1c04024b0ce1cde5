import type { Usage } from "@earendil-works/pi-ai";
import {
  type ContextUsageEstimate,
  calculateContextTokens,
  estimateContextTokens as estimateFromUsage,
  estimateMessageTokens,
} from "@earendil-works/pi-ai/utils/estimate";
import { hasFailed } from "../agent/loop.ts";
import { rewritesContext, type Transcript } from "../agent/transcript.ts";
import { type AgentMessage, convertToLlm } from "../messages.ts";
import { sessionEntryToContextMessages } from "../session/context.ts";
import type { SessionEntry } from "../session/entries.ts";

export { calculateContextTokens };

export function estimateAll(messages: readonly AgentMessage[]): number {
  return convertToLlm(messages).reduce((total, message) => total + estimateMessageTokens(message), 0);
}

export function estimateTokens(message: AgentMessage): number {
  return estimateAll([message]);
}

export function estimateContextTokens(messages: readonly AgentMessage[]): ContextUsageEstimate {
  return estimateFromUsage(convertToLlm(messages));
}

/** What the provider counted, if the entry is a reply that got that far. */
function reportedUsage(entry: SessionEntry): Usage | undefined {
  if (entry.type !== "message" || entry.message.role !== "assistant" || hasFailed(entry.message)) return undefined;
  const { usage } = entry.message;
  return usage && calculateContextTokens(usage) > 0 ? usage : undefined;
}

export function getLastAssistantUsage(entries: SessionEntry[]): Usage | undefined {
  const reply = entries.findLast(reportedUsage);
  return reply && reportedUsage(reply);
}

/** The provider's latest count, plus an estimate of what came after. A count from before an edit is out of date. */
export function measureContext(transcript: Transcript): { tokens: number; isJustCompacted: boolean } {
  const since: AgentMessage[] = [];
  let isJustCompacted = false;
  for (const entry of transcript.walkBack()) {
    const usage = reportedUsage(entry);
    if (usage) return { tokens: calculateContextTokens(usage) + estimateAll(since), isJustCompacted };
    isJustCompacted = entry.type === "compaction";
    if (rewritesContext(entry)) break;
    since.push(...sessionEntryToContextMessages(entry));
  }
  return { tokens: estimateAll(transcript.messages), isJustCompacted };
}
