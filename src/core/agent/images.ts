import type { Message } from "@earendil-works/pi-ai";
import { errorMessage } from "../../base/errors.ts";
import type { AgentMessage } from "../messages.ts";
import type { SessionCore } from "./core.ts";
import type { ContentBlock } from "./types.ts";

function hasImages(content: unknown): content is ContentBlock[] {
  return Array.isArray(content) && content.some((block) => block?.type === "image");
}

async function fitImage({ settings, agent }: SessionCore, block: ContentBlock): Promise<ContentBlock[]> {
  if (block.type !== "image") return [block];
  const { prepareImage } = await import("../images/resize.ts");
  try {
    const options = { autoResize: settings.getImageAutoResize(), ...agent.state.model.inputLimits?.images?.resize };
    const { image, note } = await prepareImage(Buffer.from(block.data, "base64"), block.mimeType, options);
    return note ? [image, { type: "text", text: note }] : [image];
  } catch (error) {
    return [{ type: "text", text: `[An image was left out: ${errorMessage(error)}]` }];
  }
}

/** An image that the provider refuses would fail every later request too, so it is fitted before it is stored. */
export async function fitMessageImages<Stored extends AgentMessage>(
  core: SessionCore,
  message: Stored,
): Promise<Stored> {
  if (!("content" in message) || !hasImages(message.content)) return message;
  const blocks = await Promise.all((message.content as ContentBlock[]).map((block) => fitImage(core, block)));
  return { ...message, content: blocks.flat() };
}

/** For the `images.blockImages` setting. */
export function withoutImages(messages: Message[]): Message[] {
  const notice = { type: "text", text: "[An image was withheld by the user's settings.]" };
  return messages.map((message) => {
    if (!hasImages(message.content)) return message;
    return {
      ...message,
      content: message.content.map((block) => (block.type === "image" ? notice : block)),
    } as Message;
  });
}
