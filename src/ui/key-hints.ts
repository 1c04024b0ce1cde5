import type { Keybinding } from "@earendil-works/pi-tui";
import { activeKeybindings } from "./keybindings.ts";
import { theme } from "./theme/active.ts";

/** The keys bound to an action, such as `escape/ctrl+c`. */
export function keyText(action: Keybinding): string {
  const keys = activeKeybindings().getKeys(action).join("/");
  return process.platform === "darwin" ? keys.replaceAll("alt+", "option+") : keys;
}

export function rawKeyHint(key: string, description: string): string {
  return `${theme.fg("muted", key)} ${theme.fg("dim", description)}`;
}

export function keyHint(action: Keybinding, description: string): string {
  return rawKeyHint(keyText(action), description);
}

/** A row of hints, each with the action's first key. Actions without a key are left out. */
export function hintRow(hints: readonly (readonly [Keybinding, string])[]): string {
  return hints
    .filter(([action]) => keyText(action))
    .map(([action, description]) => rawKeyHint(keyText(action).replace(/(?<=[^+])\/.*/, ""), description))
    .join(theme.fg("dim", " · "));
}
