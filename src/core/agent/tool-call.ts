import type { AssistantMessage, ToolCall } from "@earendil-works/pi-ai";
import { errorMessage } from "../../base/errors.ts";
import type { ToolCallEventResult, ToolResultEventResult } from "../extensions/types.ts";
import { type AgentMessage, isContentList } from "../messages.ts";
import { unlessAbandoned } from "./abandon.ts";
import type {
  AgentEvent,
  AgentTool,
  AgentToolCallOutcome,
  AgentToolResult,
  AgentToolUpdateCallback,
  ToolCallRef,
  Untyped,
} from "./types.ts";

/** The reply that made a call, and the conversation that it ends. A call made by a tool or a command has neither. */
export interface CallOrigin {
  assistantMessage: AssistantMessage;
  context: { messages: AgentMessage[]; tools: AgentTool[] };
}

export interface PendingToolCall extends Partial<CallOrigin> {
  toolCall: ToolCall;
  /** Validated, and a copy: changing them does not change the transcript. */
  args: Untyped;
  parentToolCallId?: string;
}

export interface FinishedToolCall extends PendingToolCall {
  result: AgentToolResult;
  isError: boolean;
}

export interface ToolHooks {
  /** Throwing blocks the call. */
  beforeToolCall?(call: PendingToolCall, signal?: AbortSignal): Promise<ToolCallEventResult | undefined>;
  afterToolCall?(call: FinishedToolCall, signal?: AbortSignal): Promise<ToolResultEventResult | undefined>;
  missingToolError?(toolCall: ToolCall): string | undefined;
}

export interface ToolCallScope {
  tools: readonly AgentTool[];
  hooks: ToolHooks;
  emit(event: AgentEvent): Promise<void>;
  signal?: AbortSignal;
  origin?: CallOrigin;
  parentToolCallId?: string;
  onUpdate?: AgentToolUpdateCallback;
  /** When set, no call runs and each fails with this text. */
  refusal?: string;
}

const ABORTED = "Operation aborted";

let validation: Promise<typeof import("@earendil-works/pi-ai/utils/validation")> | undefined;

function failure(toolCall: ToolCall, text: string, terminate?: boolean): AgentToolCallOutcome {
  const result = { content: [{ type: "text" as const, text }], details: {}, ...(terminate && { terminate }) };
  return { toolCall, result, isError: true };
}

function refOf({ id, name }: ToolCall, { parentToolCallId }: ToolCallScope): ToolCallRef {
  return { toolCallId: id, toolName: name, ...(parentToolCallId && { parentToolCallId }) };
}

/** Replacing `content` alone drops `structuredContent`, which could still hold what was taken out. */
export function patchResult<Result extends ToolResultEventResult>(
  result: Result,
  patch: ToolResultEventResult,
): Result {
  const { structuredContent: _, ...unstructured } = result;
  const fields = (["content", "details", "structuredContent", "isError", "usage"] as const)
    .filter((field) => patch[field] !== undefined)
    .map((field) => [field, patch[field]]);
  return { ...(patch.content ? unstructured : result), ...Object.fromEntries(fields) };
}

/** Tools and hooks are not type-checked, and a result that cannot be stored or sent would end the conversation. */
function checkResult(name: string, result: AgentToolResult): AgentToolResult {
  const content = result?.content ?? [];
  if (typeof result !== "object" || result === null || !isContentList(content)) {
    throw new Error(`The tool ${name} must return { content: [{ type: "text", text }] }`);
  }
  try {
    JSON.stringify(result.details);
  } catch (error) {
    throw new Error(`The tool ${name} ran, but its details cannot be stored as JSON: ${errorMessage(error)}`);
  }
  return { ...result, content };
}

async function invoke(tool: AgentTool, call: PendingToolCall, scope: ToolCallScope): Promise<AgentToolCallOutcome> {
  const { toolCall, args } = call;
  let updates: Promise<void> | undefined = Promise.resolve();
  const onUpdate: AgentToolUpdateCallback = (partialResult) => {
    if (!updates) return;
    scope.onUpdate?.(partialResult);
    const event = { type: "tool_execution_update", ...refOf(toolCall, scope), args: toolCall.arguments } as const;
    updates = updates.then(() => scope.emit({ ...event, partialResult }));
  };
  const started = performance.now();
  let outcome: AgentToolCallOutcome;
  try {
    const result = checkResult(
      tool.name,
      await unlessAbandoned(tool.execute(toolCall.id, args, scope.signal, onUpdate), scope.signal),
    );
    outcome = { toolCall, result, isError: result.isError === true };
  } catch (error) {
    outcome = failure(toolCall, errorMessage(error));
  }
  outcome.durationMs = Math.round(performance.now() - started);
  const delivered = updates;
  updates = undefined;
  await delivered;
  return outcome;
}

async function execute(tool: AgentTool, call: PendingToolCall, scope: ToolCallScope): Promise<AgentToolCallOutcome> {
  if (scope.signal?.aborted) return failure(call.toolCall, ABORTED);
  const outcome = await invoke(tool, call, scope);
  try {
    const patch = await scope.hooks.afterToolCall?.({ ...call, ...outcome }, scope.signal);
    if (!patch) return outcome;
    const result = checkResult(tool.name, patchResult(outcome.result, patch));
    return { ...outcome, result, isError: patch.isError ?? outcome.isError };
  } catch (error) {
    return { ...outcome, ...failure(call.toolCall, errorMessage(error)) };
  }
}

/** Validates a call and asks the hook. Gives the outcome of one that may not run, or else the function that runs it. */
async function admit(
  toolCall: ToolCall,
  scope: ToolCallScope,
): Promise<AgentToolCallOutcome | (() => Promise<AgentToolCallOutcome>)> {
  const { tools, hooks, signal, parentToolCallId, refusal } = scope;
  if (refusal || signal?.aborted) return failure(toolCall, refusal ?? ABORTED);
  try {
    const tool = tools.find(({ name }) => name === toolCall.name);
    if (!tool) return failure(toolCall, hooks.missingToolError?.(toolCall) ?? `Tool ${toolCall.name} not found`);
    validation ??= import("@earendil-works/pi-ai/utils/validation");
    const repaired = tool.prepareArguments?.(structuredClone(toolCall.arguments)) ?? toolCall.arguments;
    const args = (await validation).validateToolArguments(tool, { ...toolCall, arguments: repaired as Untyped });
    const call = { ...scope.origin, toolCall, args, parentToolCallId };
    const verdict = await unlessAbandoned(hooks.beforeToolCall?.(call, signal), signal);
    if (signal?.aborted && !verdict?.block) return failure(toolCall, ABORTED);
    if (verdict?.block) return failure(toolCall, verdict.reason || "Tool execution was blocked", verdict.terminate);
    return () => execute(tool, call, scope);
  } catch (error) {
    return failure(toolCall, errorMessage(error));
  }
}

/** Announces and admits a call. The returned function finishes it; a refused call has been finished already. */
async function begin(toolCall: ToolCall, scope: ToolCallScope): Promise<() => Promise<AgentToolCallOutcome>> {
  const ref = refOf(toolCall, scope);
  const end = async (outcome: AgentToolCallOutcome): Promise<AgentToolCallOutcome> => {
    const { toolCall: _, ...ending } = outcome;
    await scope.emit({ type: "tool_execution_end", ...ref, ...ending });
    return outcome;
  };
  await scope.emit({ type: "tool_execution_start", ...ref, args: toolCall.arguments });
  const admitted = await admit(toolCall, scope);
  if (typeof admitted === "function") return () => admitted().then(end);
  await end(admitted);
  return async () => admitted;
}

export async function runToolCall(toolCall: ToolCall, scope: ToolCallScope): Promise<AgentToolCallOutcome> {
  return (await begin(toolCall, scope))();
}

/** Calls are admitted one by one, so that questions to the user never overlap, and are then started in order. */
export async function runToolCallsTogether(
  toolCalls: ToolCall[],
  scope: ToolCallScope,
): Promise<AgentToolCallOutcome[]> {
  const begun = [];
  for (const toolCall of toolCalls) begun.push(await begin(toolCall, scope));
  return Promise.all(begun.map((finish) => finish()));
}
