import type { TUnsafe } from "typebox";
import type { AgentTool, AgentToolResult } from "../agent/types.ts";
import type { ToolDefinition } from "../extensions/types.ts";

export type BuiltinDefinition<Input, Details> = ToolDefinition<TUnsafe<Input>, Details>;
export type BuiltinTool<Input, Details> = AgentTool<TUnsafe<Input>, Details>;
export type MaybePromise<T> = T | Promise<T>;

type Property = { type: string; description: string } & Record<string, unknown>;

/** Plain JSON Schema, so that offering a tool does not load typebox. */
export function objectSchema<Input>(
  properties: Record<keyof Input, Property>,
  required: (keyof Input)[],
): TUnsafe<Input> {
  return { type: "object", properties, ...(required.length > 0 && { required }) } as unknown as TUnsafe<Input>;
}

/** Built-in tools work without an extension context, and use one when they are registered and get it. */
export function toTool<Input, Details>(definition: BuiltinDefinition<Input, Details>): BuiltinTool<Input, Details> {
  return definition as BuiltinTool<Input, Details>;
}

export function textResult<Details>(text: string, details: Details): AgentToolResult<Details> {
  return { content: [{ type: "text", text }], details };
}

/** Remarks for the model follow the output in brackets, where they cannot be taken for a part of it. */
export function withNotes(text: string, notes: (string | false | undefined)[]): string {
  const remarks = notes.filter(Boolean).join(" ");
  return remarks ? `${text}${text && "\n\n"}[${remarks}]` : text;
}
