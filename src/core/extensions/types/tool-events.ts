import type { AgentToolResult, ToolCallRef, Untyped } from "../../agent/types.ts";

export interface ToolCallPayload extends ToolCallRef {
  /** Change it in place to change the call. It is not validated again. */
  input: Record<string, Untyped>;
}

export interface ToolCallEventResult {
  block?: boolean;
  /** What the model is told. */
  reason?: string;
  terminate?: boolean;
}

export type ToolResultEventResult = Partial<Omit<AgentToolResult<unknown>, "terminate">>;

export interface ToolResultPayload extends ToolCallPayload, Omit<AgentToolResult, "terminate"> {
  isError: boolean;
}
