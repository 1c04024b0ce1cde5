import type {
  Api,
  AssistantMessageEvent,
  AssistantMessageEventStream,
  ImageContent,
  JsonValue,
  Model,
  SimpleStreamOptions,
  TextContent,
  Tool,
  ToolCall,
  ToolResultMessage,
  TranscriptContext,
  Usage,
} from "@earendil-works/pi-ai";
import type { Static, TSchema } from "typebox";
import type { AgentMessage } from "../messages.ts";
import type { ScopedModel } from "../models/scope.ts";
import type { ThinkingLevel } from "../models/thinking.ts";

/** A value whose shape only a tool and its own renderers know. Narrowing it would break the types of existing packages. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Untyped = any;

export type { ScopedModel, ThinkingLevel };
export type QueueMode = "all" | "one-at-a-time";
export type ToolExecutionMode = "parallel" | "sequential";
export type ContentBlock = TextContent | ImageContent;

export type StreamFn = (
  model: Model<Api>,
  context: TranscriptContext,
  options?: SimpleStreamOptions,
) => AssistantMessageEventStream | Promise<AssistantMessageEventStream>;

export interface AgentToolResult<Details = Untyped> {
  /** The only part that the model reads. */
  content: ContentBlock[];
  details: Details;
  structuredContent?: JsonValue;
  isError?: boolean;
  /** What the tool itself spent on models. */
  usage?: Usage;
  /** The run ends when every result of a turn sets this. */
  terminate?: boolean;
}

export type AgentToolUpdateCallback<Details = Untyped> = (partial: AgentToolResult<Details>) => void;

/** A tool as the loop sees it. Extensions write a `ToolDefinition`, which adds a context and renderers. */
export interface AgentTool<Schema extends TSchema = Untyped, Details = Untyped> extends Omit<Tool, "parameters"> {
  label: string;
  parameters: Schema;
  outputSchema?: TSchema;
  /** One sequential tool makes all the calls of its turn run one by one. */
  executionMode?: ToolExecutionMode;
  /** Repairs raw arguments before they are validated. */
  prepareArguments?(args: unknown): Static<Schema>;
  execute(
    toolCallId: string,
    params: Static<Schema>,
    signal?: AbortSignal,
    onUpdate?: AgentToolUpdateCallback<Details>,
  ): Promise<AgentToolResult<Details>>;
}

export interface AgentToolCallOutcome {
  toolCall: ToolCall;
  result: AgentToolResult;
  isError: boolean;
  /** Absent when the tool never ran. */
  durationMs?: number;
}

/** Turns a table of payloads into a union that `type` tells apart. */
export type Tagged<Table> = { [Name in keyof Table]: { type: Name } & Table[Name] }[keyof Table];

export interface ToolCallRef {
  toolCallId: string;
  toolName: string;
  /** The call that made this one through `ctx.executeTool`. */
  parentToolCallId?: string;
}

export interface LoopEvents {
  agent_start: object;
  turn_start: object;
  message_start: { message: AgentMessage };
  message_update: { message: AgentMessage; assistantMessageEvent: AssistantMessageEvent };
  message_end: { message: AgentMessage };
  tool_execution_start: ToolCallRef & { args: Untyped };
  tool_execution_update: ToolCallRef & { args: Untyped; partialResult: Untyped };
  tool_execution_end: ToolCallRef & { result: Untyped; isError: boolean; durationMs?: number };
  turn_end: { message: AgentMessage; toolResults: ToolResultMessage[] };
  agent_end: { messages: AgentMessage[] };
}

export type AgentEvent = Tagged<LoopEvents>;
