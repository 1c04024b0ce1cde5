import { PierError } from "../base/errors.ts";
import type { ToolSelection } from "../core/agent/session-types.ts";

export interface ToolOptions {
  /** Only these names or `*` patterns; or else `+name` and `-name` entries, which change the defaults. */
  tools?: string[];
  /** Names or `*` patterns to leave out, whatever else says. */
  excludeTools?: string[];
  /** `builtin` keeps the extensions' tools and `customTools`. */
  noTools?: "all" | "builtin";
}

export function toToolSelection({ tools, excludeTools, noTools }: ToolOptions): ToolSelection {
  const modifiers = tools?.filter((name) => /^[+-]/.test(name)) ?? [];
  if (modifiers.length > 0 && modifiers.length !== tools?.length) {
    throw new PierError("MIXED_TOOL_LIST", `the tool list ${tools?.join(",")} mixes plain names with + and -`, {
      hint: "either name every tool that you want, or give only +name and -name",
    });
  }
  const allowList = modifiers.length > 0 ? undefined : tools;
  const added = modifiers.flatMap((name) => (name.startsWith("+") ? name.slice(1) : []));
  return {
    allowedToolNames: allowList ?? (noTools === "all" ? added : undefined),
    excludedToolNames: excludeTools,
    initialActiveToolNames: noTools && !allowList ? [] : undefined,
    defaultToolModifiers: modifiers.length > 0 ? modifiers : undefined,
  };
}
