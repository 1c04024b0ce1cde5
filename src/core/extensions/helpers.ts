import type { TSchema } from "typebox";
import type { ToolCallEvent, ToolDefinition, ToolResultEvent, Untyped } from "./types.ts";

/** Lets TypeScript infer `params` from `parameters` in a tool that is written apart from `registerTool`. */
export function defineTool<Schema extends TSchema, Details = unknown, State = Untyped>(
  tool: ToolDefinition<Schema, Details, State>,
): ToolDefinition<Schema, Details, State> & ToolDefinition<Untyped, Untyped> {
  return tool;
}

export function isToolCallEventType<Name extends string, Input = Record<string, Untyped>>(
  toolName: Name,
  event: ToolCallEvent,
): event is ToolCallEvent & { toolName: Name; input: Input } {
  return event.toolName === toolName;
}

function resultOf(toolName: string): (event: ToolResultEvent) => boolean {
  return (event) => event.toolName === toolName;
}

export const isReadToolResult = resultOf("read");
export const isWriteToolResult = resultOf("write");
export const isEditToolResult = resultOf("edit");
export const isBashToolResult = resultOf("bash");
export const isGrepToolResult = resultOf("grep");
export const isFindToolResult = resultOf("find");
export const isLsToolResult = resultOf("ls");
