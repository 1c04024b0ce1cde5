export type ScriptedApi = "openai-completions" | "anthropic-messages" | "google-generative-ai";

/** One message of a request, whichever protocol carried it. */
export interface ScriptedMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
}

/** A reply with its defaults filled in. */
export interface WireReply {
  id: string;
  model: string;
  thinking: string[];
  text: string[];
  toolCalls: { id: string; name: string; json: string }[];
  usage: { input: number; output: number; cacheRead: number };
  stop: "stop" | "length" | "toolUse";
}

/** How one protocol reads a request and spells a reply as server-sent events. */
export interface Wire<Body = never> {
  api: ScriptedApi;
  /** What follows the server's address in a provider's `baseUrl`. */
  basePath: string;
  endpoint: RegExp;
  messages(body: Body): ScriptedMessage[];
  toolNames(body: Body): string[];
  /** The events that carry the reply. A held or cut reply stops after these. */
  content(reply: WireReply): string[];
  ending(reply: WireReply): string[];
}

export type Content = string | { text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === "string" ? content : (content ?? []).flatMap((part) => part.text ?? []).join("\n");
}

export function dataEvent(data: unknown): string {
  return `data: ${JSON.stringify(data)}\n\n`;
}
