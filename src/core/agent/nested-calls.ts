import type { NestedToolCallRecord, NestedToolCalls, ToolCall, ToolResultMessage, Usage } from "@earendil-works/pi-ai";
import { contentText } from "@earendil-works/pi-ai/utils/text";
import type { ExecuteToolOptions, ToolAccess } from "../extensions/types.ts";
import type { SessionCore } from "./core.ts";
import { runToolCall } from "./tool-call.ts";
import type { AgentToolCallOutcome } from "./types.ts";
import { sumUsage } from "./usage.ts";

// The record goes into the session file, so it is bounded as that format requires.
const MAX_CALLS = 256;
const MAX_ARGUMENT_BYTES = 8 * 1024;
const MAX_TOTAL_ARGUMENT_BYTES = 32 * 1024;
const MAX_ERROR_LENGTH = 500;

/** The calls made, at any depth, on behalf of one call of the model. */
export interface NestedLog extends NestedToolCalls {
  argumentBytes: number;
  usage?: Usage;
}

export interface Caller {
  toolCallId: string;
  signal: AbortSignal | undefined;
}

function record(log: NestedLog, { id, name, arguments: args }: ToolCall): NestedToolCallRecord {
  const bytes = Buffer.byteLength(JSON.stringify(args));
  const fits = bytes <= MAX_ARGUMENT_BYTES && log.argumentBytes + bytes <= MAX_TOTAL_ARGUMENT_BYTES;
  const call: NestedToolCallRecord = {
    id,
    name,
    status: "unfinished",
    ...(fits ? { arguments: args } : { argumentsBytes: bytes }),
  };
  if (fits) log.argumentBytes += bytes;
  log.complete &&= fits && log.calls.length < MAX_CALLS;
  if (log.calls.length < MAX_CALLS) log.calls.push(call);
  return call;
}

/** Runs a tool that the model did not ask for, through the same validation, handlers and events. */
export function callTool(
  { tools, agent }: SessionCore,
  toolCall: ToolCall,
  options: ExecuteToolOptions & { parentToolCallId?: string },
): Promise<AgentToolCallOutcome> {
  const { callable, declared } = tools.inventory.loadout;
  // A command acts for the user, so it may also reach what only the model is offered.
  const reachable = options.parentToolCallId ? callable : [...callable, ...declared];
  return runToolCall(toolCall, { ...options, tools: reachable, hooks: agent, emit: (event) => agent.emit(event) });
}

async function callNested(
  core: SessionCore,
  parent: string,
  toolCall: ToolCall,
  options: ExecuteToolOptions,
): Promise<AgentToolCallOutcome> {
  const log = core.nestedCalls.get(parent) ?? { calls: [], complete: true, argumentBytes: 0 };
  core.nestedCalls.set(parent, log).set(toolCall.id, log);
  const call = record(log, toolCall);
  const outcome = await callTool(core, toolCall, { ...options, parentToolCallId: parent });
  core.nestedCalls.delete(toolCall.id);
  call.status = outcome.isError ? "error" : "ok";
  call.durationMs = outcome.durationMs;
  if (outcome.isError) call.error = contentText(outcome.result.content).slice(0, MAX_ERROR_LENGTH);
  log.usage = sumUsage([log.usage, outcome.result.usage]);
  return outcome;
}

/** `ctx.tools` and `ctx.executeTool`, for a tool's call or, without `caller`, for a command. */
export function toolAccess(core: SessionCore, caller?: Caller): ToolAccess {
  let count = 0;
  return {
    get tools() {
      return core.tools.inventory.loadout.callable;
    },
    async executeTool(name, args, { signal = caller?.signal, onUpdate } = {}) {
      const id = caller ? `${caller.toolCallId}/${++count}` : `command-${Math.random().toString(36).slice(2)}`;
      const toolCall: ToolCall = { type: "toolCall", id, name, arguments: (args ?? {}) as ToolCall["arguments"] };
      if (caller) return callNested(core, caller.toolCallId, toolCall, { signal, onUpdate });
      const outcome = await core.activity.alongside("tool", (own) =>
        callTool(core, toolCall, { signal: signal ? AbortSignal.any([signal, own]) : own, onUpdate }),
      );
      core.nestedCalls.delete(id);
      return outcome;
    },
  };
}

/** Adds what a tool called, and what that cost, to its result. */
export function attachNestedCalls({ nestedCalls }: SessionCore, message: ToolResultMessage): void {
  const log = nestedCalls.get(message.toolCallId);
  if (!log) return;
  nestedCalls.delete(message.toolCallId);
  const calls = log.calls.map((call) => ({ ...call }));
  message.nestedCalls = { calls, complete: log.complete && calls.every(({ status }) => status !== "unfinished") };
  if (log.usage) message.usage = sumUsage([message.usage, log.usage]);
}
