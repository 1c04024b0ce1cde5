import { contentText } from "@earendil-works/pi-ai/utils/text";
import { measureContext } from "../compaction/tokens.ts";
import type { ContextUsage } from "../extensions/types.ts";
import type { AgentMessage } from "../messages.ts";
import type { SessionCore } from "./core.ts";
import type { SessionStats } from "./session-types.ts";
import { emptyUsage, sumUsage } from "./usage.ts";

export function contextUsage({ agent, transcript }: SessionCore): ContextUsage | undefined {
  const contextWindow = agent.state.model?.contextWindow;
  if (!contextWindow) return undefined;
  const { tokens, isJustCompacted } = measureContext(transcript);
  if (isJustCompacted) return { tokens: null, contextWindow, percent: null };
  return { tokens, contextWindow, percent: (tokens / contextWindow) * 100 };
}

/** Counts every branch and what was compacted, since all of it was paid for. */
export function sessionStats(core: SessionCore): SessionStats {
  const { sessionManager } = core;
  const entries = sessionManager.getEntries();
  const messages = entries.flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const replies = messages.filter((message) => message.role === "assistant");
  const count = (role: AgentMessage["role"]): number => messages.filter((message) => message.role === role).length;
  const spent = [...entries, ...messages].map((spender) => ("usage" in spender ? spender.usage : undefined));
  const { input, output, cacheRead, cacheWrite, cost } = sumUsage(spent) ?? emptyUsage();
  return {
    sessionFile: sessionManager.getSessionFile(),
    sessionId: sessionManager.getSessionId(),
    userMessages: count("user"),
    assistantMessages: replies.length,
    toolCalls: replies.flatMap(({ content }) => content).filter(({ type }) => type === "toolCall").length,
    toolResults: count("toolResult"),
    totalMessages: messages.length,
    tokens: { input, output, cacheRead, cacheWrite, total: input + output + cacheRead + cacheWrite },
    cost: cost.total,
    contextUsage: contextUsage(core),
  };
}

export function lastAssistantText({ transcript }: SessionCore): string | undefined {
  const reply = transcript.messages
    .filter((message) => message.role === "assistant")
    .findLast(({ stopReason, content }) => stopReason !== "aborted" || content.length > 0);
  return (reply && contentText(reply.content, "").trim()) || undefined;
}

export function userMessagesForForking({ sessionManager }: SessionCore): { entryId: string; text: string }[] {
  return sessionManager.getEntries().flatMap((entry) => {
    const text = entry.type === "message" && entry.message.role === "user" && contentText(entry.message.content, "");
    return text ? { entryId: entry.id, text } : [];
  });
}
