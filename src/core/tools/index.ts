import type { AgentTool, Untyped } from "../agent/types.ts";
import type { ToolDefinition } from "../extensions/types.ts";
import { type BuiltinDefinition, type BuiltinTool, toTool } from "./define.ts";
import { createEditToolDefinition, createReadToolDefinition, createWriteToolDefinition } from "./files/definitions.ts";
import { createFindToolDefinition, createGrepToolDefinition, createLsToolDefinition } from "./search/definitions.ts";
import { createBashToolDefinition } from "./shell/definition.ts";

export * from "./files/definitions.ts";
export * from "./search/definitions.ts";
export * from "./shell/definition.ts";

/* Only names and schemas load with this file. Each implementation loads at its first call. */

const DEFINITIONS = {
  read: createReadToolDefinition,
  bash: createBashToolDefinition,
  edit: createEditToolDefinition,
  write: createWriteToolDefinition,
  grep: createGrepToolDefinition,
  find: createFindToolDefinition,
  ls: createLsToolDefinition,
};

export type ToolName = keyof typeof DEFINITIONS;
export type ToolsOptions = { [Name in ToolName]?: Parameters<(typeof DEFINITIONS)[Name]>[1] };

export const ALL_TOOL_NAMES = Object.keys(DEFINITIONS) as readonly ToolName[];
const CODING_TOOL_NAMES: readonly ToolName[] = ["read", "bash", "edit", "write"];
const READ_ONLY_TOOL_NAMES: readonly ToolName[] = ["read", "grep", "find", "ls"];

function createToolDefinition(
  name: ToolName,
  cwd: string,
  options: ToolsOptions = {},
): ToolDefinition<Untyped, Untyped> {
  return DEFINITIONS[name](cwd, options[name] as Untyped);
}

export function createAllToolDefinitions(
  cwd: string,
  options?: ToolsOptions,
): Record<ToolName, ToolDefinition<Untyped, Untyped>> {
  const pairs = ALL_TOOL_NAMES.map((name) => [name, createToolDefinition(name, cwd, options)]);
  return Object.fromEntries(pairs);
}

export function createCodingTools(cwd: string, options?: ToolsOptions): AgentTool[] {
  return CODING_TOOL_NAMES.map((name) => toTool(createToolDefinition(name, cwd, options)));
}

export function createReadOnlyTools(cwd: string, options?: ToolsOptions): AgentTool[] {
  return READ_ONLY_TOOL_NAMES.map((name) => toTool(createToolDefinition(name, cwd, options)));
}

function toolFactory<Options, Input, Details>(
  define: (cwd: string, options?: Options) => BuiltinDefinition<Input, Details>,
): (cwd: string, options?: Options) => BuiltinTool<Input, Details> {
  return (cwd, options) => toTool(define(cwd, options));
}

export const createReadTool = toolFactory(createReadToolDefinition);
export const createBashTool = toolFactory(createBashToolDefinition);
export const createEditTool = toolFactory(createEditToolDefinition);
export const createWriteTool = toolFactory(createWriteToolDefinition);
export const createGrepTool = toolFactory(createGrepToolDefinition);
export const createFindTool = toolFactory(createFindToolDefinition);
export const createLsTool = toolFactory(createLsToolDefinition);
