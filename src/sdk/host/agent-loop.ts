/* The loop as `pi-agent-core` offers it to packages that run side conversations: functions over a list of messages. */
import type { Api, Model, SimpleStreamOptions } from "@earendil-works/pi-ai";
import { EventStream } from "@earendil-works/pi-ai/utils/event-stream";
import { Agent, type AgentOptions, type AgentState, requireUnanswered } from "../../core/agent/agent.ts";
import type { AgentEvent, StreamFn } from "../../core/agent/types.ts";
import type { AgentMessage } from "../../core/messages.ts";

export type AgentContext = Pick<AgentState, "messages"> & Partial<Pick<AgentState, "tools" | "systemPrompt">>;
export type AgentEventSink = (event: AgentEvent) => Promise<void> | void;

export interface AgentLoopConfig extends SimpleStreamOptions, Omit<AgentOptions, "streamFn" | "initialState"> {
  model: Model<Api>;
  getSteeringMessages?(): Promise<AgentMessage[]>;
  getFollowUpMessages?(): Promise<AgentMessage[]>;
}

type Rest = [signal?: AbortSignal, streamFn?: StreamFn];

function createAgent(context: AgentContext, { signal: _, ...config }: AgentLoopConfig, streamFn?: StreamFn): Agent {
  const initialState = { ...context, model: config.model, thinkingLevel: config.reasoning };
  const agent = new Agent({ ...config, initialState, streamFn, steeringMode: "all", followUpMode: "all" });
  const stream = agent.streamFunction;
  agent.streamFunction = (model, transcript, options) =>
    stream(model, transcript, { ...config, ...options, apiKey: options?.apiKey ?? config.apiKey });
  return agent;
}

/** Asks the caller for more messages at the points where the loop looks at its queues. */
async function fillQueues(agent: Agent, config: AgentLoopConfig, event: AgentEvent): Promise<void> {
  if (event.type !== "agent_start" && event.type !== "turn_end") return;
  for (const message of (await config.getSteeringMessages?.()) ?? []) agent.steer(message);
  if (event.type === "agent_start" || event.toolResults.length > 0 || agent.hasQueuedMessages()) return;
  for (const message of (await config.getFollowUpMessages?.()) ?? []) agent.followUp(message);
}

/** Gives the messages that the run added. `context` is not changed. */
export function runAgentLoop(
  prompts: AgentMessage[],
  context: AgentContext,
  config: AgentLoopConfig,
  emit: AgentEventSink,
  ...[signal, streamFn]: Rest
): Promise<AgentMessage[]> {
  const agent = createAgent(context, config, streamFn);
  agent.subscribe(emit);
  agent.subscribe((event) => fillQueues(agent, config, event));
  return agent.run(prompts, signal);
}

export function agentLoop(
  prompts: AgentMessage[],
  context: AgentContext,
  config: AgentLoopConfig,
  ...rest: Rest
): EventStream<AgentEvent, AgentMessage[]> {
  const stream = new EventStream<AgentEvent, AgentMessage[]>(
    ({ type }) => type === "agent_end",
    (event) => (event.type === "agent_end" ? event.messages : []),
  );
  // A hook that throws ends the stream, and its error is left unhandled, since the stream has no way to carry it.
  void runAgentLoop(prompts, context, config, (event) => stream.push(event), ...rest).finally(() => stream.end([]));
  return stream;
}

export async function runAgentLoopContinue(
  context: AgentContext,
  config: AgentLoopConfig,
  emit: AgentEventSink,
  ...rest: Rest
): Promise<AgentMessage[]> {
  requireUnanswered(context.messages);
  return runAgentLoop([], context, config, emit, ...rest);
}

export function agentLoopContinue(
  context: AgentContext,
  config: AgentLoopConfig,
  ...rest: Rest
): EventStream<AgentEvent, AgentMessage[]> {
  requireUnanswered(context.messages);
  return agentLoop([], context, config, ...rest);
}
