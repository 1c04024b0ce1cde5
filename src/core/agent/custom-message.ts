import type { CustomMessageInput } from "../extensions/types.ts";
import { type CustomMessage, isContentList } from "../messages.ts";

/** Throws for a message that could not be stored or sent, while the fault can still be laid at its author's door. */
export function customMessage({ customType, content, display, details }: CustomMessageInput): CustomMessage {
  if (content && typeof content !== "string" && !isContentList(content)) {
    throw new TypeError("a message's content is a string, or a list of text and image blocks");
  }
  JSON.stringify(details);
  return { role: "custom", customType, content: content ?? [], display, details, timestamp: Date.now() };
}
