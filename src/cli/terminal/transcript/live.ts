import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import type { AgentSession } from "../../../core/agent/session.ts";
import type { AgentSessionEvent } from "../../../core/agent/session-types.ts";
import { sessionEntryToContextMessages } from "../../../core/session/context.ts";
import type { AssistantMessageComponent } from "../../../ui/messages/assistant.ts";
import type { ToolExecutionComponent } from "../../../ui/messages/tool-execution.ts";
import type { View } from "../app.ts";
import { assistantBlock, entryBlock, messageBlocks, toolBlock } from "./blocks.ts";
import { NOT_RUN } from "./history.ts";

/** Returns the listener that draws a session's messages and tool calls as they happen. */
export function drawConversation(
  { screen, transcript }: View,
  session: AgentSession,
): (event: AgentSessionEvent) => void {
  const source = { session, tui: screen.tui };
  let reply: AssistantMessageComponent | undefined;
  /** By position in the reply, since a call's id and name may arrive after it has begun. */
  const streamedCalls = new Map<number, ToolExecutionComponent>();
  const running = new Map<string, ToolExecutionComponent>();

  function addTool(call: Pick<ToolCall, "id" | "name" | "arguments">): ToolExecutionComponent {
    const block = toolBlock(source, call);
    transcript.add(block);
    return block;
  }

  function updateReply(message: AssistantMessage, isStreaming: boolean): void {
    if (!reply) {
      reply = assistantBlock(source);
      transcript.add(reply);
    }
    reply.updateContent(message, isStreaming);
    for (const [index, part] of message.content.entries()) {
      if (part.type !== "toolCall" || (isStreaming && !(part.id && part.name))) continue;
      const block = streamedCalls.get(index) ?? addTool(part);
      streamedCalls.set(index, block);
      block.updateArgs(part.arguments);
      if (isStreaming) continue;
      block.setArgsComplete();
      running.set(part.id, block);
    }
    if (isStreaming) return;
    reply = undefined;
    streamedCalls.clear();
  }

  return (event) => {
    switch (event.type) {
      case "message_start":
      case "message_update":
        if (event.message.role === "assistant") updateReply(event.message, true);
        return;
      case "message_end": {
        const { message } = event;
        if (message.role === "assistant") updateReply(message, false);
        // The block of a `!` command is drawn by whoever runs it, since it streams.
        else if (message.role !== "bashExecution") transcript.add(...messageBlocks(source, message));
        return;
      }
      case "tool_execution_start":
        return running.get(event.toolCallId)?.markExecutionStarted();
      case "tool_execution_update":
        return running.get(event.toolCallId)?.updateResult(event.partialResult, true);
      case "tool_execution_end":
        running
          .get(event.toolCallId)
          ?.updateResult({ ...event.result, isError: event.isError, durationMs: event.durationMs });
        running.delete(event.toolCallId);
        return;
      case "agent_end":
        for (const block of running.values()) block.updateResult(NOT_RUN);
        running.clear();
        return;
      case "entry_appended":
        if (event.entry.type === "custom") transcript.add(entryBlock(source, event.entry));
        return;
      case "compaction_end": {
        const entry = event.result && session.sessionManager.getBranch().findLast(({ type }) => type === "compaction");
        if (entry)
          transcript.add(...sessionEntryToContextMessages(entry).flatMap((message) => messageBlocks(source, message)));
        return;
      }
      default:
    }
  };
}
