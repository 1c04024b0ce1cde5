import type { AssistantMessage } from "@earendil-works/pi-ai";
import { plainLine } from "../base/plain-text.ts";
import type { MessageContent } from "../core/messages.ts";

/** The words of a message, without its images, thinking and tool calls. */
export function textOf(content: MessageContent | AssistantMessage["content"] | undefined): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.flatMap((part) => (part?.type === "text" ? part.text : [])).join("\n");
}

/** Why a reply ended early, if it did. */
export function describeEarlyEnd({ stopReason, errorMessage }: AssistantMessage): string | undefined {
  if (stopReason === "aborted") return "Aborted";
  if (stopReason === "length") return "The reply was cut off at the model's output limit";
  return stopReason === "error" ? `Error: ${errorMessage || "the request failed"}` : undefined;
}

/** The start of a text as one plain line, cheap however long the text is. */
export function excerpt(text: string): string {
  return plainLine(text.trimStart().slice(0, 500));
}
