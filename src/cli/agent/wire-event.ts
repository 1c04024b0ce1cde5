import type { AgentSessionEvent } from "../../core/agent/session-types.ts";

/** An event as JSON and RPC mode write it. Updates drop the message so far, which would make the stream quadratic. */
export function toWireEvent(event: AgentSessionEvent): object {
  if (event.type !== "message_update" || event.message.role !== "assistant") return event;
  const update = event.assistantMessageEvent;
  const block = update.type === "toolcall_start" ? update.partial.content[update.contentIndex] : undefined;
  const toolCall = block?.type === "toolCall" && { id: block.id, toolName: block.name };
  return {
    type: event.type,
    usage: event.message.usage,
    assistantMessageEvent: { ...update, partial: undefined, ...toolCall },
  };
}
