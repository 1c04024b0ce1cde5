import { DEFAULT_TOOL_NAMES } from "../../base/settings/merge.ts";
import type { RegisteredTool, ToolDefinition, ToolExposure } from "../extensions/types.ts";
import type { ToolSelection } from "./session-types.ts";

export function exposureOf(definition: ToolDefinition | undefined): ToolExposure {
  return definition?.exposure ?? "direct";
}

export function isBuiltIn({ definition, sourceInfo }: RegisteredTool): boolean {
  return sourceInfo.path === `builtin:${definition.name}`;
}

function matchesAny(patterns: string[], name: string): boolean {
  const literal = (text: string): string => text.replace(/[^\w]/g, "\\$&");
  return patterns.some((pattern) => new RegExp(`^${pattern.split(/\*+/).map(literal).join(".*")}$`).test(name));
}

/** Whether the tool exists at all for this session. No extension can activate one that does not. */
export function isAllowed({ allowedToolNames, excludedToolNames = [] }: ToolSelection, name: string): boolean {
  return (!allowedToolNames || matchesAny(allowedToolNames, name)) && !matchesAny(excludedToolNames, name);
}

/** Whether an allowed tool is active until something says otherwise. */
export function startsActive(
  selection: ToolSelection,
  defaultTools: string[] | undefined,
  tool: RegisteredTool,
): boolean {
  const { allowedToolNames, initialActiveToolNames, defaultToolModifiers = [] } = selection;
  const { name, defaultActive = true } = tool.definition;
  if (allowedToolNames) return true;
  const isOffered = !isBuiltIn(tool) && defaultActive && ["direct", "model-only"].includes(exposureOf(tool.definition));
  const modifier = defaultToolModifiers.findLast((entry) => entry.slice(1) === name);
  if (modifier) return modifier.startsWith("+");
  return isOffered || (initialActiveToolNames ?? defaultTools ?? DEFAULT_TOOL_NAMES).includes(name);
}

/** Whether the command line or an embedding program has settled the matter, so that a resumed session has no say. */
export function isDictated(selection: ToolSelection, name: string): boolean {
  const { allowedToolNames, initialActiveToolNames, defaultToolModifiers = [] } = selection;
  return (
    Boolean(allowedToolNames ?? initialActiveToolNames) || defaultToolModifiers.some((entry) => entry.slice(1) === name)
  );
}
