import { isJsonObject, type JsonObject } from "../jsonc.ts";
import type { Settings } from "./types.ts";

export const DEFAULT_TOOL_NAMES: readonly string[] = ["read", "bash", "edit", "write"];

/** Objects merge key by key. Any other value in `over` replaces the one in `base`. */
export function mergeSettings(base: JsonObject, over: JsonObject): Settings {
  const merged = Object.entries(over)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const below = base[key];
      return [key, isJsonObject(below) && isJsonObject(value) ? mergeSettings(below, value) : value];
    });
  return { ...base, ...Object.fromEntries(merged) };
}

export function isToolModifier(entry: string): boolean {
  return entry.startsWith("+") || entry.startsWith("-");
}

/** Plain names, or an empty list, replace `inherited`. Then `+name` and `-name` apply in order. */
export function selectTools(inherited: readonly string[], entries: readonly string[]): string[] {
  const modifiers = entries.filter(isToolModifier);
  const isAdjustment = modifiers.length > 0 && modifiers.length === entries.length;
  const selected = new Set(isAdjustment ? inherited : entries.filter((entry) => !isToolModifier(entry)));
  for (const modifier of modifiers) selected[modifier.startsWith("+") ? "add" : "delete"](modifier.slice(1));
  return [...selected];
}
