import type { Message } from "@earendil-works/pi-ai";
import { contentText } from "@earendil-works/pi-ai/utils/text";

/** Tool output is most of a conversation and little of its meaning. */
const TOOL_TEXT_LIMIT = 2000;

function shorten(text: string): string {
  const excess = text.length - TOOL_TEXT_LIMIT;
  return excess > 0 ? `${text.slice(0, TOOL_TEXT_LIMIT)}\n[${excess} more characters]` : text;
}

function labelledParts(message: Message): [label: string, text: string][] {
  if (message.role === "system") return [];
  if (message.role === "user") return [["User", contentText(message.content)]];
  if (message.role === "toolResult")
    return [[message.isError ? "Tool error" : "Tool result", shorten(contentText(message.content))]];
  const calls = message.content.filter((block) => block.type === "toolCall");
  return [
    ["Assistant", contentText(message.content)],
    [
      "Assistant tool calls",
      calls.map((call) => shorten(`${call.name}(${JSON.stringify(call.arguments)})`)).join("; "),
    ],
  ];
}

/** A conversation as a document, so that a model reports on it instead of carrying it on. */
export function serializeConversation(messages: Message[]): string {
  return messages
    .flatMap(labelledParts)
    .flatMap(([label, text]) => (text ? `[${label}]: ${text}` : []))
    .join("\n\n");
}
