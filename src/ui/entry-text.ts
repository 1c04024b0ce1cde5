import type { AgentMessage } from "../core/messages.ts";
import type { SessionEntry } from "../core/session/entries.ts";
import { describeEarlyEnd, textOf } from "./format.ts";
import { describeCallInLine } from "./tools/describe.ts";

/** An entry of the conversation in words: who or what, and the text. Neither is made plain yet. */
export interface EntryText {
  speaker: string;
  text: string;
}

function describeMessage(message: AgentMessage): EntryText {
  switch (message.role) {
    case "user":
      return { speaker: "you", text: textOf(message.content) };
    case "assistant": {
      const calls = message.content.flatMap((part) =>
        part.type === "toolCall" ? describeCallInLine(part.name, part.arguments) : [],
      );
      return {
        speaker: "agent",
        text: textOf(message.content).trim() || describeEarlyEnd(message) || calls.join("; "),
      };
    }
    case "toolResult":
      return { speaker: message.toolName, text: textOf(message.content) };
    case "bashExecution":
      return { speaker: "shell", text: message.command };
    case "custom":
      return { speaker: message.customType, text: textOf(message.content) };
    default:
      return { speaker: message.role, text: "summary" in message ? message.summary : "" };
  }
}

export function describeEntry(entry: SessionEntry): EntryText {
  switch (entry.type) {
    case "message":
      return describeMessage(entry.message);
    case "custom_message":
      return { speaker: entry.customType, text: textOf(entry.content) };
    case "compaction":
      return { speaker: "compaction", text: entry.summary };
    case "branch_summary":
      return { speaker: "branch summary", text: entry.summary };
    case "model_change":
      return { speaker: "model", text: `${entry.provider}/${entry.modelId}` };
    case "thinking_level_change":
      return { speaker: "thinking", text: entry.thinkingLevel };
    case "session_info":
      return { speaker: "name", text: entry.name ?? "" };
    case "label":
      return { speaker: "label", text: entry.label ?? "" };
    case "custom":
      return { speaker: "state", text: entry.customType };
    default:
      return { speaker: entry.type, text: "" };
  }
}
