import { dataEvent, type ScriptedMessage, textOf, type Wire, type WireReply } from "./wire.ts";

interface Turn {
  role?: "user" | "model";
  parts: { text?: string; functionResponse?: { response: { output?: string; error?: string } } }[];
}

interface Body {
  systemInstruction?: Turn;
  contents: Turn[];
  tools?: { functionDeclarations: { name: string }[] }[];
}

function chunk({ id, model }: WireReply, part: object, finishReason?: string, usageMetadata?: object): string {
  const candidates = [{ content: { role: "model", parts: [part] }, finishReason }];
  return dataEvent({ responseId: id, modelVersion: model, candidates, usageMetadata });
}

function splitTurn({ role, parts }: Turn): ScriptedMessage[] {
  const results = parts.flatMap((part) => part.functionResponse?.response ?? []);
  if (results.length > 0) return results.map((result) => ({ role: "tool", text: result.output ?? result.error ?? "" }));
  return [{ role: role === "model" ? "assistant" : "user", text: textOf(parts) }];
}

export const googleWire: Wire<Body> = {
  api: "google-generative-ai",
  basePath: "/v1beta",
  endpoint: /:streamGenerateContent$/,
  messages: (body) => [
    { role: "system", text: textOf(body.systemInstruction?.parts) },
    ...body.contents.flatMap(splitTurn),
  ],
  toolNames: (body) => (body.tools ?? []).flatMap((group) => group.functionDeclarations.map((tool) => tool.name)),
  content: (reply) =>
    [
      ...reply.thinking.map((text) => ({ text, thought: true })),
      ...reply.text.map((text) => ({ text })),
      ...reply.toolCalls.map(({ id, name, json }) => ({ functionCall: { id, name, args: JSON.parse(json) } })),
    ].map((part) => chunk(reply, part)),
  ending(reply) {
    const { input, output, cacheRead } = reply.usage;
    return [
      chunk(reply, {}, reply.stop === "length" ? "MAX_TOKENS" : "STOP", {
        promptTokenCount: input + cacheRead,
        cachedContentTokenCount: cacheRead,
        candidatesTokenCount: output,
        totalTokenCount: input + cacheRead + output,
      }),
    ];
  },
};
