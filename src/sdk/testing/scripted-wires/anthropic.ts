import { type Content, dataEvent, type ScriptedMessage, textOf, type Wire } from "./wire.ts";

interface Message {
  role: "system" | "user" | "assistant";
  content: string | { type: string; text?: string; content?: Content }[];
}

interface Body {
  system?: Content;
  messages: Message[];
  tools?: { name: string }[];
}

const STOP_REASONS = { stop: "end_turn", length: "max_tokens", toolUse: "tool_use" };

function event(type: string, fields?: object): string {
  return `event: ${type}\n${dataEvent({ type, ...fields })}`;
}

/** Tool results travel inside a user message. */
function splitMessage({ role, content }: Message): ScriptedMessage[] {
  const results = typeof content === "string" ? [] : content.filter((block) => block.type === "tool_result");
  const own = results.length > 0 && results.length === content.length ? [] : [{ role, text: textOf(content) }];
  return [...results.map((block) => ({ role: "tool" as const, text: textOf(block.content) })), ...own];
}

export const anthropicWire: Wire<Body> = {
  api: "anthropic-messages",
  basePath: "",
  endpoint: /\/v1\/messages$/,
  messages: (body) => [{ role: "system", text: textOf(body.system) }, ...body.messages.flatMap(splitMessage)],
  toolNames: (body) => (body.tools ?? []).map((tool) => tool.name),
  content({ id, model, thinking, text, toolCalls, usage }) {
    const signature = thinking.length > 0 ? [{ type: "signature_delta", signature: "scripted" }] : [];
    const blocks = [
      {
        start: { type: "thinking", thinking: "" },
        deltas: [...thinking.map((piece) => ({ type: "thinking_delta", thinking: piece })), ...signature],
      },
      { start: { type: "text", text: "" }, deltas: text.map((piece) => ({ type: "text_delta", text: piece })) },
      ...toolCalls.map((call) => ({
        start: { type: "tool_use", id: call.id, name: call.name, input: {} },
        deltas: [{ type: "input_json_delta", partial_json: call.json }],
      })),
    ].filter((block) => block.deltas.length > 0);
    const counted = { input_tokens: usage.input, output_tokens: 0, cache_read_input_tokens: usage.cacheRead };
    return [
      event("message_start", { message: { id, model, type: "message", role: "assistant", usage: counted } }),
      ...blocks.flatMap(({ start, deltas }, index) => [
        event("content_block_start", { index, content_block: start }),
        ...deltas.map((delta) => event("content_block_delta", { index, delta })),
        event("content_block_stop", { index }),
      ]),
    ];
  },
  ending: ({ stop, usage }) => [
    event("message_delta", { delta: { stop_reason: STOP_REASONS[stop] }, usage: { output_tokens: usage.output } }),
    event("message_stop"),
  ],
};
