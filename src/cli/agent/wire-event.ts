import type { AgentSession } from "../../core/agent/session.ts";
import type { AgentSessionEvent } from "../../core/agent/session-types.ts";
import type { ReservedStdout } from "./stdout.ts";

/** An event as JSON and RPC mode write it. Updates drop the message so far, which would make the stream quadratic. */
function toWireEvent(event: AgentSessionEvent): object {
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

/** The loop waits for a slow reader, whose events would otherwise pile up in memory. */
export function streamEvents(session: AgentSession, stdout: ReservedStdout): void {
  session.subscribe((event) => stdout.writeRecord(toWireEvent(event)));
  session.agent.subscribe(async (_, signal) => void (await stdout.room(signal)));
}
