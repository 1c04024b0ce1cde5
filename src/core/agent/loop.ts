import type {
  Api,
  AssistantMessage,
  AssistantMessageEventStream,
  Model,
  ToolResultMessage,
} from "@earendil-works/pi-ai";
import { errorMessage } from "../../base/errors.ts";
import type { AgentMessage } from "../messages.ts";
import type { MessageQueue } from "./queue.ts";
import { type CallOrigin, runToolCall, runToolCallsTogether, type ToolHooks } from "./tool-call.ts";
import type { AgentEvent, AgentTool, AgentToolCallOutcome, ThinkingLevel, ToolExecutionMode } from "./types.ts";
import { emptyUsage } from "./usage.ts";

export interface Turn {
  message: AssistantMessage;
  toolResults: ToolResultMessage[];
}

type FinishedTurn = Turn & Pick<CallOrigin, "context"> & { newMessages: AgentMessage[] };

export type TurnDecision = { action: "continue" | "end" } | undefined;

export interface RequestTarget {
  model: Model<Api>;
  thinkingLevel: ThinkingLevel;
}

/** What the loop needs from whoever keeps the conversation. */
export interface LoopHost extends ToolHooks {
  readonly state: RequestTarget & CallOrigin["context"];
  readonly steering: MessageQueue;
  readonly followUps: MessageQueue;
  toolExecution: ToolExecutionMode;
  emit(event: AgentEvent): Promise<void>;
  /** Adds a finished message to the conversation, and gives it back as it was stored. */
  commit<Message extends AgentMessage>(message: Message): Promise<Message>;
  /** Runs before each turn, and gives the messages that open it. */
  prepareTurn(isFirst: boolean): Promise<AgentMessage[]>;
  request(target: RequestTarget, signal: AbortSignal): Promise<AssistantMessageEventStream>;
  finishTurn?(turn: FinishedTurn, signal: AbortSignal): Promise<TurnDecision> | TurnDecision;
}

const CUT_OFF =
  "Not run: the reply reached its output limit, so these arguments may be incomplete. Make the call again.";

export function hasFailed({ stopReason }: AssistantMessage): boolean {
  return stopReason === "error" || stopReason === "aborted";
}

function unansweredRequest({ api, provider, id }: Model<Api>, error: unknown, signal: AbortSignal): AssistantMessage {
  return {
    role: "assistant",
    content: [],
    api,
    provider,
    model: id,
    usage: emptyUsage(),
    stopReason: signal.aborted ? "aborted" : "error",
    errorMessage: errorMessage(error),
    timestamp: Date.now(),
  };
}

/** Always gives a message: a failure is one whose `stopReason` says so. */
async function streamReply(host: LoopHost, signal: AbortSignal): Promise<AssistantMessage> {
  const { model, thinkingLevel } = host.state;
  let started = false;
  let reply: AssistantMessage;
  try {
    signal.throwIfAborted();
    const stream = await host.request({ model, thinkingLevel }, signal);
    for await (const event of stream) {
      if (event.type === "done" || event.type === "error") break;
      const message = { ...event.partial };
      if (!started) await host.emit({ type: "message_start", message });
      started = true;
      if (event.type !== "start") await host.emit({ type: "message_update", message, assistantMessageEvent: event });
    }
    reply = await stream.result();
  } catch (error) {
    reply = unansweredRequest(model, error, signal);
  }
  reply.thinkingLevel = thinkingLevel;
  if (!started) await host.emit({ type: "message_start", message: reply });
  return reply;
}

function toResultMessage({ toolCall, result, isError, durationMs }: AgentToolCallOutcome): ToolResultMessage {
  const { content, details, usage } = result;
  return {
    role: "toolResult",
    toolCallId: toolCall.id,
    toolName: toolCall.name,
    content,
    details,
    ...(usage && { usage }),
    isError,
    timestamp: Date.now(),
    durationMs,
  };
}

/** Yields the outcomes in the order of the calls. */
async function* runTools(
  host: LoopHost,
  tools: AgentTool[],
  reply: AssistantMessage,
  signal: AbortSignal,
): AsyncGenerator<AgentToolCallOutcome> {
  const calls = hasFailed(reply) ? [] : reply.content.filter((block) => block.type === "toolCall");
  const refusal = reply.stopReason === "length" ? CUT_OFF : undefined;
  const origin = { assistantMessage: reply, context: { messages: host.state.messages, tools } };
  const scope = { tools, hooks: host, origin, signal, refusal, emit: (event: AgentEvent) => host.emit(event) };
  const needsOrder = calls.some((call) => tools.find(({ name }) => name === call.name)?.executionMode === "sequential");
  if (needsOrder || host.toolExecution === "sequential") for (const call of calls) yield await runToolCall(call, scope);
  else yield* await runToolCallsTogether(calls, scope);
}

/** Steering comes first. A follow-up waits until the model has nothing left to answer. */
export function takeQueued({ steering, followUps }: LoopHost, owesReply: boolean): AgentMessage[] {
  return owesReply || steering.messages.length > 0 ? steering.take() : followUps.take();
}

/** Takes turns until the model stops calling tools and the queues are empty. Gives the messages that it added. */
export async function runLoop(host: LoopHost, prompts: AgentMessage[], signal: AbortSignal): Promise<AgentMessage[]> {
  const added: AgentMessage[] = [];
  const add = async <Message extends AgentMessage>(message: Message, isAnnounced = false): Promise<Message> => {
    if (!isAnnounced) await host.emit({ type: "message_start", message });
    const stored = await host.commit(message);
    added.push(stored);
    await host.emit({ type: "message_end", message: stored });
    return stored;
  };

  await host.emit({ type: "agent_start" });
  let incoming = [...(await host.prepareTurn(true)), ...prompts, ...(signal.aborted ? [] : host.steering.take())];
  for (;;) {
    await host.emit({ type: "turn_start" });
    for (const message of incoming) await add(message);
    const { tools } = host.state;
    const turn: Turn = { message: await add(await streamReply(host, signal), true), toolResults: [] };
    let owesReply = false;
    for await (const outcome of runTools(host, tools, turn.message, signal)) {
      owesReply ||= !outcome.result.terminate;
      turn.toolResults.push(await add(toResultMessage(outcome)));
    }
    const context = { messages: host.state.messages, tools };
    const decision = await host.finishTurn?.({ ...turn, context, newMessages: added }, signal);
    await host.emit({ type: "turn_end", ...turn });
    if (hasFailed(turn.message) || decision?.action === "end") break;

    // After an abort, what is queued stays queued, so that a front end can hand it back to the user.
    const mustGoOn = owesReply || decision?.action === "continue";
    const hasQueued = (): boolean =>
      !signal.aborted && host.steering.messages.length + host.followUps.messages.length > 0;
    if (!mustGoOn && !hasQueued()) break;
    const opening = await host.prepareTurn(false);
    if (!mustGoOn && !hasQueued()) break;
    incoming = [...opening, ...(signal.aborted ? [] : takeQueued(host, owesReply))];
  }
  await host.emit({ type: "agent_end", messages: added });
  return added;
}
