import type { Message } from "@earendil-works/pi-ai";
import { getCurrentSystemMessage } from "@earendil-works/pi-ai/utils/transcript";
import { reportFailure } from "../extensions/lifetime.ts";
import type { AgentMessage } from "../messages.ts";
import { copyData } from "../plain-data.ts";
import type { SessionCore } from "./core.ts";

function conversationOf(messages: AgentMessage[]): AgentMessage[] {
  return messages.filter(({ role }) => role !== "system");
}

/** `conversation`, led by one system message that sums up those of `original`. */
function underOneHead(original: AgentMessage[], conversation: AgentMessage[], forcedText?: string): AgentMessage[] {
  const head = getCurrentSystemMessage(original as Message[]);
  if (forcedText === undefined) return head ? [head, ...conversation] : conversation;
  return [
    { role: "system", content: forcedText, toolsAdded: head?.toolsAdded, timestamp: head?.timestamp ?? 0 },
    ...conversation,
  ];
}

/** These handlers never see the prompt or the tools, so no filter of theirs can lose them. */
async function applyContextHandlers({ runner }: SessionCore, original: AgentMessage[]): Promise<AgentMessage[]> {
  const shown = conversationOf(original);
  let messages = [...shown];
  for (const subscriber of runner.subscribers("context")) {
    const answer = await runner.call<"context">(subscriber, { type: "context", messages });
    if (Array.isArray(answer?.messages)) messages = answer.messages;
  }
  // Where the list is the same, system messages stay in place, and the provider's cache with them.
  const isSame = messages.length === shown.length && messages.every((message, index) => message === shown[index]);
  return isSame ? original : underOneHead(original, messages);
}

async function applyFullContextHandlers({ runner }: SessionCore, original: AgentMessage[]): Promise<AgentMessage[]> {
  let messages = original;
  for (const subscriber of runner.subscribers("context_with_system")) {
    const hadHead = messages[0]?.role === "system";
    const answer = await runner.call<"context_with_system">(subscriber, { type: "context_with_system", messages });
    if (Array.isArray(answer?.messages)) messages = answer.messages;
    if (hadHead && messages[0]?.role !== "system") {
      const fault = "the leading system message was dropped, so this request has no prompt and no tools";
      reportFailure(subscriber.extension, "context_with_system", fault);
    }
  }
  return messages;
}

/** The conversation as one request carries it. Handlers work on a copy, so the session never changes. */
export async function shapeContext(core: SessionCore, stored: AgentMessage[]): Promise<AgentMessage[]> {
  const { runner, prompt } = core;
  // Providers look for the prompt at the start, where an older session or an early message leaves none.
  let messages = stored[0]?.role === "system" ? stored : underOneHead(stored, conversationOf(stored));
  if (runner.hasHandlers("context") || runner.hasHandlers("context_with_system")) {
    messages = await applyFullContextHandlers(core, await applyContextHandlers(core, copyData(messages)));
  }
  const forced = prompt.forRun?.forceSystemPrompt;
  return forced === undefined ? messages : underOneHead(messages, conversationOf(messages), forced);
}
