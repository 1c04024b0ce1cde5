import { EventEmitter, once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

import { type ScriptedReply, sendError, sendReply } from "./scripted-reply.ts";
import { anthropicWire } from "./scripted-wires/anthropic.ts";
import { googleWire } from "./scripted-wires/google.ts";
import { openAiWire } from "./scripted-wires/openai.ts";
import type { ScriptedApi, ScriptedMessage, Wire } from "./scripted-wires/wire.ts";

export type { ScriptedReply, ScriptedReplyOptions, ScriptedToolCall } from "./scripted-reply.ts";
export type { ScriptedApi, ScriptedMessage };

export interface ScriptedRequest {
  /** Counted from 0. */
  index: number;
  path: string;
  headers: IncomingHttpHeaders;
  /** The JSON as it was sent, in the protocol's own shape. */
  body: Record<string, unknown>;
  model: string;
  system: string;
  /** The conversation without its system messages. */
  messages: ScriptedMessage[];
  /** The text of the last message: the prompt, or a tool's result. */
  lastText: string;
  /** The names of the tools on offer. */
  tools: string[];
}

export type ScriptedResponder = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;

/** A list is used up in order. A function answers every request that no queued reply does. */
export type Script = (ScriptedReply | ScriptedResponder)[] | ScriptedResponder;

export interface ScriptedModelOptions {
  api?: ScriptedApi;
  /** By default `scripted`. */
  provider?: string;
  /** Entries as in models.json. By default one model, `scripted`. */
  models?: ({ id: string } & Record<string, unknown>)[];
}

export interface ScriptedModel {
  /** The provider's `baseUrl`. */
  url: string;
  /** The first model, as `--model` takes it. */
  model: string;
  /** The value of a models.json that leads here. */
  modelsJson: { providers: Record<string, Record<string, unknown>> };
  requests: ScriptedRequest[];
  queue(...replies: (ScriptedReply | ScriptedResponder)[]): void;
  /** Resolves with the request of that index, as soon as it has arrived. */
  waitForRequest(index?: number): Promise<ScriptedRequest>;
  close(): Promise<void>;
}

const WIRES: Record<ScriptedApi, Wire> = {
  "openai-completions": openAiWire,
  "anthropic-messages": anthropicWire,
  "google-generative-ai": googleWire,
};

/** The body is parsed when something in it is first wanted, so that a long run times the agent and not this server. */
function describeRequest(wire: Wire, incoming: IncomingMessage, json: Buffer, index: number): ScriptedRequest {
  const path = incoming.url ?? "";
  let parsed: Record<string, unknown> | undefined;
  const body = (): Record<string, unknown> => (parsed ??= JSON.parse(json.toString()));
  const all = (): ScriptedMessage[] => wire.messages(body() as never);
  const named = /^\{"model":"([^"\\]*)"/.exec(json.toString("utf8", 0, 200)) ?? /models\/([^:]+):/.exec(path);
  return {
    index,
    path,
    headers: incoming.headers,
    model: named?.[1] ?? String(body().model),
    get body() {
      return body();
    },
    get system() {
      return all()
        .flatMap(({ role, text }) => (role === "system" ? text : []))
        .join("\n\n");
    },
    get messages() {
      return all().filter(({ role }) => role !== "system");
    },
    get lastText() {
      return all().findLast(({ role }) => role !== "system")?.text ?? "";
    },
    get tools() {
      return wire.toolNames(body() as never);
    },
  };
}

/** Serves a model that says what it is told to, over a real provider protocol on loopback. */
export async function startScriptedModel(
  script: Script = [],
  options: ScriptedModelOptions = {},
): Promise<ScriptedModel> {
  const { api = "openai-completions", provider = "scripted", models = [{ id: "scripted" }] } = options;
  const wire = WIRES[api];
  const queued = Array.isArray(script) ? [...script] : [];
  const requests: ScriptedRequest[] = [];
  const arrivals = new EventEmitter();

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const path = incoming.url?.split("?")[0] ?? "";
    if (!wire.endpoint.test(path)) return sendError(response, { status: 404, error: `${path} is not part of ${api}` });
    const request = describeRequest(wire, incoming, Buffer.concat(await incoming.toArray()), requests.length);
    requests.push(request);
    arrivals.emit(String(request.index), request);
    const next = queued.shift() ?? (Array.isArray(script) ? { error: "the script has no reply left" } : script);
    const reply = typeof next === "function" ? await next(request) : next;
    await sendReply(response, reply, { wire, id: `scripted${request.index}`, model: request.model });
  }

  const server = createServer((incoming, response) => {
    answer(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else sendError(response, { error: `the script failed: ${error}` });
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}${wire.basePath}`;
  const entries = models.map((model) => ({ name: `Scripted (${model.id})`, input: ["text", "image"], ...model }));

  return {
    url,
    model: `${provider}/${models[0]?.id}`,
    modelsJson: { providers: { [provider]: { baseUrl: url, api, apiKey: "scripted-key", models: entries } } },
    requests,
    queue: (...replies) => void queued.push(...replies),
    waitForRequest: async (index = 0) => requests[index] ?? (await once(arrivals, String(index)))[0],
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
