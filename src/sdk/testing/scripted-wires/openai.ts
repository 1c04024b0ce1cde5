import { type Content, dataEvent, textOf, type Wire, type WireReply } from "./wire.ts";

interface Body {
  messages: { role: "system" | "developer" | "user" | "assistant" | "tool"; content: Content }[];
  tools?: { function: { name: string } }[];
}

const FINISH_REASONS = { stop: "stop", length: "length", toolUse: "tool_calls" };

function chunk({ id, model }: WireReply, choice: object, rest?: object): string {
  return dataEvent({ id, object: "chat.completion.chunk", model, choices: [{ index: 0, ...choice }], ...rest });
}

export const openAiWire: Wire<Body> = {
  api: "openai-completions",
  basePath: "/v1",
  endpoint: /\/chat\/completions$/,
  messages: (body) =>
    body.messages.map(({ role, content }) => ({ role: role === "developer" ? "system" : role, text: textOf(content) })),
  toolNames: (body) => (body.tools ?? []).map((tool) => tool.function.name),
  content: (reply) =>
    [
      { role: "assistant" },
      ...reply.thinking.map((piece) => ({ reasoning_content: piece })),
      ...reply.text.map((piece) => ({ content: piece })),
      ...reply.toolCalls.map(({ id, name, json }, index) => ({
        tool_calls: [{ index, id, type: "function", function: { name, arguments: json } }],
      })),
    ].map((delta) => chunk(reply, { delta })),
  ending(reply) {
    const { input, output, cacheRead } = reply.usage;
    const usage = {
      prompt_tokens: input + cacheRead,
      completion_tokens: output,
      total_tokens: input + cacheRead + output,
      prompt_tokens_details: { cached_tokens: cacheRead },
    };
    return [chunk(reply, { delta: {}, finish_reason: FINISH_REASONS[reply.stop] }, { usage }), "data: [DONE]\n\n"];
  },
};
