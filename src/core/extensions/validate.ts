import { PierError } from "../../base/errors.ts";
import type { CommandOptions, FlagOptions, ToolDefinition } from "./types.ts";

// Extensions run without a type check, so what they register is checked here, while the fault can still be located.

function refuse(message: string, hint: string): never {
  throw new PierError("INVALID_REGISTRATION", message, { hint });
}

function checkName(kind: string, name: unknown): void {
  if (typeof name !== "string" || !/^\S+$/.test(name)) {
    refuse(`${JSON.stringify(name)} cannot be the name of a ${kind}`, "give it a name without spaces");
  }
}

export function checkFunction(what: string, value: unknown): void {
  if (typeof value !== "function") refuse(`${what} is not a function`, "docs/extensions.md shows the arguments");
}

export function checkTool(tool: ToolDefinition): void {
  checkName("tool", tool?.name);
  if (typeof tool.parameters !== "object" || tool.parameters === null || Array.isArray(tool.parameters)) {
    refuse(`the tool "${tool.name}" has no parameter schema`, "for no arguments, give `parameters: Type.Object({})`");
  }
  checkFunction(`\`execute\` of the tool "${tool.name}"`, tool.execute);
}

export function checkCommand(name: string, options: CommandOptions): void {
  checkName("command", name);
  checkFunction(`\`handler\` of the command "${name}"`, options?.handler);
}

export function checkFlag(name: string, options: FlagOptions): void {
  checkName("flag", name);
  if (options?.type !== "boolean" && options?.type !== "string") {
    refuse(`the flag "${name}" has no valid type`, 'give `type: "boolean"` or `type: "string"`');
  }
}
