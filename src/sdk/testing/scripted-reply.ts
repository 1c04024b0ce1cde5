import type { ServerResponse } from "node:http";
import { setTimeout as delay } from "node:timers/promises";
import type { Wire, WireReply } from "./scripted-wires/wire.ts";

export interface ScriptedToolCall {
  name: string;
  /** A string is sent as it is, which allows malformed JSON. */
  arguments?: Record<string, unknown> | string;
  id?: string;
}

export interface ScriptedReplyOptions {
  /** A list arrives as one streamed piece for each item. */
  text?: string | string[];
  thinking?: string | string[];
  toolCalls?: ScriptedToolCall[];
  /** By default 10 tokens in and 5 out. `input` does not include `cacheRead`. */
  usage?: Partial<WireReply["usage"]>;
  /** Ends as if the output limit had been reached. */
  truncated?: boolean;
  /** Answers with this HTTP status, and `error` as its message, instead of a reply. */
  status?: number;
  error?: string;
  headers?: Record<string, string>;
  /** A pause before the response begins. */
  delayMs?: number;
  /** A pause before each streamed piece. */
  pieceDelayMs?: number;
  /** Sends the content, then keeps the reply unfinished until the promise resolves. `true` waits for ever. */
  hold?: Promise<unknown> | true;
  /** Sends the content, then drops the connection. */
  cut?: boolean;
}

export type ScriptedReply = string | ScriptedReplyOptions;

function fillIn(reply: ScriptedReplyOptions, id: string, model: string): WireReply {
  const toolCalls = (reply.toolCalls ?? []).map((call, index) => ({
    id: call.id ?? `call_${id}_${index}`,
    name: call.name,
    json: typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments ?? {}),
  }));
  const naturalStop = toolCalls.length > 0 ? "toolUse" : "stop";
  return {
    id,
    model,
    toolCalls,
    thinking: [reply.thinking ?? []].flat(),
    text: [reply.text ?? []].flat(),
    usage: { input: 10, output: 5, cacheRead: 0, ...reply.usage },
    stop: reply.truncated ? "length" : naturalStop,
  };
}

export function sendError(response: ServerResponse, { status = 400, error, headers }: ScriptedReplyOptions): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ error: { code: status, message: error ?? "scripted failure" } }));
}

export async function sendReply(
  response: ServerResponse,
  scripted: ScriptedReply,
  { wire, id, model }: { wire: Wire; id: string; model: string },
): Promise<void> {
  const reply = typeof scripted === "string" ? { text: scripted } : scripted;
  if (reply.delayMs) await delay(reply.delayMs, undefined, { ref: false });
  if (reply.status || reply.error) return sendError(response, reply);
  const filled = fillIn(reply, id, model);
  const pieces = wire.content(filled);
  response.writeHead(200, { "content-type": "text/event-stream", "x-request-id": id, ...reply.headers });
  for (const piece of pieces) {
    if (reply.pieceDelayMs) await delay(reply.pieceDelayMs, undefined, { ref: false });
    response.write(piece);
  }
  if (reply.hold === true) return;
  if (reply.hold) await reply.hold;
  if (reply.cut) response.write(":\n\n", () => response.destroy());
  else response.end(wire.ending(filled).join(""));
}
