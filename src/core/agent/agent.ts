import { setMaxListeners } from "node:events";
import type {
  Api,
  AssistantMessageEventStream,
  ImageContent,
  Message,
  Model,
  SimpleStreamOptions,
} from "@earendil-works/pi-ai";
import { normalizeContext } from "@earendil-works/pi-ai/utils/transcript";
import { PierError, unsupported } from "../../base/errors.ts";
import { type AgentMessage, convertToLlm } from "../messages.ts";
import { type LoopHost, type RequestTarget, runLoop, takeQueued } from "./loop.ts";
import { MessageQueue } from "./queue.ts";
import type { ToolHooks } from "./tool-call.ts";
import type { AgentEvent, AgentTool, QueueMode, StreamFn, ThinkingLevel, ToolExecutionMode } from "./types.ts";

export interface AgentState {
  systemPrompt: string;
  model: Model<Api>;
  thinkingLevel: ThinkingLevel;
  tools: AgentTool[];
  messages: AgentMessage[];
  isStreaming: boolean;
  streamingMessage?: AgentMessage;
  pendingToolCalls: Set<string>;
  errorMessage?: string;
}

const REQUEST_OPTIONS = [
  "sessionId",
  "transport",
  "thinkingBudgets",
  "maxRetryDelayMs",
  "identity",
  "onPayload",
  "onResponse",
  "onProviderStreamEvent",
] as const;

/** Each of these is also a property of the agent, and may be changed at any time. */
interface Tunables
  extends ToolHooks,
    Pick<SimpleStreamOptions, (typeof REQUEST_OPTIONS)[number]>,
    Pick<LoopHost, "finishTurn"> {
  transformContext?(messages: AgentMessage[], signal?: AbortSignal): Promise<AgentMessage[]>;
  getApiKey?(provider: string): Promise<string | undefined> | string | undefined;
}

export interface AgentOptions extends Tunables {
  /** By default pi-ai's own, which takes keys from the environment. */
  streamFn?: StreamFn;
  initialState?: Partial<AgentState>;
  convertToLlm?(messages: AgentMessage[]): Message[] | Promise<Message[]>;
  steeringMode?: QueueMode;
  followUpMode?: QueueMode;
  toolExecution?: ToolExecutionMode;
}

export type AgentListener = (event: AgentEvent, signal: AbortSignal) => void | Promise<void>;

export function userMessage(text: string, images: ImageContent[] = []): AgentMessage {
  return { role: "user", content: [{ type: "text", text }, ...images], timestamp: Date.now() };
}

const UNSUPPORTED_HOOKS = ["prepareRequest", "prepareNextTurn", "prepareNextTurnWithContext"];

function isAnswered(messages: AgentMessage[]): boolean {
  return (messages.at(-1)?.role ?? "assistant") === "assistant";
}

export function requireUnanswered(messages: AgentMessage[]): void {
  if (isAnswered(messages)) throw new PierError("NOTHING_TO_CONTINUE", "no message awaits a reply");
}

const streamWithPiAi: StreamFn = async (...request) =>
  (await import("@earendil-works/pi-ai/compat")).streamSimple(...request);

const WithTunables = class {} as new () => Tunables;

/** The loop over a conversation in memory, with no session and no extensions. */
export class Agent extends WithTunables implements LoopHost {
  readonly state: AgentState;
  readonly steering = new MessageQueue();
  readonly followUps = new MessageQueue();
  streamFunction: StreamFn;
  convertToLlm: NonNullable<AgentOptions["convertToLlm"]> = convertToLlm;
  toolExecution: ToolExecutionMode = "parallel";
  private readonly listeners = new Set<AgentListener>();
  private active?: { controller: AbortController; signal: AbortSignal; finished?: Promise<unknown> };

  constructor({ initialState, streamFn = streamWithPiAi, ...options }: AgentOptions = {}) {
    super();
    for (const hook of UNSUPPORTED_HOOKS) if (Reflect.get(options, hook)) throw unsupported(`Agent's ${hook}`);
    this.streamFunction = streamFn;
    Object.assign(this, Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)));
    this.state = {
      systemPrompt: initialState?.systemPrompt ?? "",
      model: initialState?.model as Model<Api>,
      thinkingLevel: initialState?.thinkingLevel ?? "off",
      tools: [...(initialState?.tools ?? [])],
      messages: [...(initialState?.messages ?? [])],
      isStreaming: false,
      pendingToolCalls: new Set(),
    };
  }

  get steeringMode(): QueueMode {
    return this.steering.mode;
  }

  set steeringMode(mode: QueueMode) {
    this.steering.mode = mode;
  }

  get followUpMode(): QueueMode {
    return this.followUps.mode;
  }

  set followUpMode(mode: QueueMode) {
    this.followUps.mode = mode;
  }

  get signal(): AbortSignal | undefined {
    return this.active?.signal;
  }

  /** The loop waits for each listener. */
  subscribe(listener: AgentListener): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  steer(message: AgentMessage): void {
    this.steering.add(message);
  }

  followUp(message: AgentMessage): void {
    this.followUps.add(message);
  }

  peekQueuedMessages(): AgentMessage[] {
    return [...this.steering.messages, ...this.followUps.messages];
  }

  hasQueuedMessages(): boolean {
    return this.peekQueuedMessages().length > 0;
  }

  clearSteeringQueue(): void {
    this.steering.clear();
  }

  clearFollowUpQueue(): void {
    this.followUps.clear();
  }

  clearAllQueues(): void {
    this.clearSteeringQueue();
    this.clearFollowUpQueue();
  }

  reset(): void {
    this.state.messages = [];
    this.clearAllQueues();
  }

  abort(): void {
    this.active?.controller.abort();
  }

  async waitForIdle(): Promise<void> {
    await this.active?.finished?.catch(() => undefined);
  }

  async prompt(input: string | AgentMessage | AgentMessage[], images?: ImageContent[]): Promise<void> {
    await this.run(typeof input === "string" ? [userMessage(input, images)] : [input].flat());
  }

  /** Answers the conversation as it stands, or else what is queued. */
  async continue(): Promise<void> {
    if (!this.hasQueuedMessages()) requireUnanswered(this.state.messages);
    await this.run(isAnswered(this.state.messages) ? takeQueued(this, false) : []);
  }

  /** Gives the messages that the run added. */
  async run(prompts: AgentMessage[], outerSignal?: AbortSignal): Promise<AgentMessage[]> {
    if (this.active)
      throw new PierError("AGENT_BUSY", "the agent is already running", { hint: "use steer or followUp" });
    const controller = new AbortController();
    const signal = outerSignal ? AbortSignal.any([outerSignal, controller.signal]) : controller.signal;
    // Each of a turn's tool calls listens, and there may be many.
    setMaxListeners(0, signal);
    this.active = { controller, signal };
    Object.assign(this.state, { isStreaming: true, errorMessage: undefined });
    const finished = runLoop(this, prompts, signal).finally(() => {
      Object.assign(this.state, { isStreaming: false, streamingMessage: undefined });
      this.active = undefined;
    });
    this.active.finished = finished;
    return finished;
  }

  async emit(event: AgentEvent): Promise<void> {
    const { state } = this;
    if (event.type === "message_start" || event.type === "message_update") state.streamingMessage = event.message;
    else if (event.type === "message_end") state.streamingMessage = undefined;
    else if (event.type === "tool_execution_start") state.pendingToolCalls.add(event.toolCallId);
    else if (event.type === "tool_execution_end") state.pendingToolCalls.delete(event.toolCallId);
    else if (event.type === "turn_end" && event.message.role === "assistant")
      state.errorMessage = event.message.errorMessage;
    for (const listener of this.listeners) await listener(event, this.signal ?? new AbortController().signal);
  }

  async commit<Message extends AgentMessage>(message: Message): Promise<Message> {
    this.state.messages.push(message);
    return message;
  }

  async prepareTurn(_isFirst: boolean): Promise<AgentMessage[]> {
    return [];
  }

  async request({ model, thinkingLevel }: RequestTarget, signal: AbortSignal): Promise<AssistantMessageEventStream> {
    const { messages } = this.state;
    const transformed = (await this.transformContext?.(messages, signal)) ?? messages;
    const context = normalizeContext({ ...this.preface(), messages: await this.convertToLlm(transformed) });
    const given = REQUEST_OPTIONS.filter((name) => this[name] !== undefined).map((name) => [name, this[name]]);
    return this.streamFunction(model, context, {
      ...Object.fromEntries(given),
      ...(this.getApiKey && { apiKey: await this.getApiKey(model.provider) }),
      reasoning: thinkingLevel === "off" ? undefined : thinkingLevel,
      signal,
    });
  }

  /** What goes before the messages of a request. */
  protected preface(): Partial<Pick<AgentState, "systemPrompt" | "tools">> {
    return { systemPrompt: this.state.systemPrompt, tools: this.state.tools };
  }
}
