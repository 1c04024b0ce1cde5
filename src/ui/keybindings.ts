import { join } from "node:path";
import {
  getKeybindings,
  type KeybindingsConfig,
  setKeybindings,
  TUI_KEYBINDINGS,
  KeybindingsManager as TuiKeybindingsManager,
} from "@earendil-works/pi-tui";
import { errorMessage } from "../base/errors.ts";
import { readTextIfPresent } from "../base/files.ts";
import { isStringList, locateJson, parseJsoncObject } from "../base/jsonc.ts";
import { getAgentDir } from "../base/paths.ts";
import { withAppKeys } from "./app-keys.ts";

export type { AppKeybinding } from "./app-keys.ts";

const NAMED_KEYS = "esc|escape|enter|return|tab|space|backspace|delete|insert|clear|home|end|pageUp|pageDown";
const KEY = new RegExp(`^((ctrl|shift|alt|super)\\+)*([!-~]|f([1-9]|1[0-2])|up|down|left|right|${NAMED_KEYS})$`, "i");

/** pi-tui's actions and Pier's, with the user's `keybindings.json` on top. */
export class KeybindingsManager extends TuiKeybindingsManager {
  readonly #path: string | undefined;
  #problems: string[] = [];

  constructor(userBindings: KeybindingsConfig = {}, path?: string) {
    super(withAppKeys(TUI_KEYBINDINGS), userBindings);
    this.#path = path;
  }

  static create(agentDir: string = getAgentDir()): KeybindingsManager {
    const manager = new KeybindingsManager({}, join(agentDir, "keybindings.json"));
    manager.reload();
    return manager;
  }

  /** Reads the file again. A faulty entry is skipped, and a file that does not parse changes nothing. */
  reload(): void {
    if (!this.#path) return;
    const path = this.#path;
    this.#problems = [];
    try {
      const text = readTextIfPresent(path) ?? "";
      const { $schema: _, ...entries } = parseJsoncObject(text, path);
      const usable = Object.entries(entries).filter(([action, keys]) => {
        const problem = this.#problemWith(action, keys);
        if (problem) this.#problems.push(`${path}:${locateJson(text, [action]).line}: ${problem}`);
        return !problem;
      });
      this.setUserBindings(Object.fromEntries(usable) as KeybindingsConfig);
    } catch (error) {
      this.#problems.push(errorMessage(error));
    }
  }

  /** What was wrong with the file, one line each. */
  getLoadError(): string | undefined {
    return this.#problems.join("\n") || undefined;
  }

  getEffectiveConfig(): KeybindingsConfig {
    return this.getResolvedBindings();
  }

  #problemWith(action: string, value: unknown): string | undefined {
    if (!Object.hasOwn(this.getResolvedBindings(), action)) return `"${action}" is not an action; /hotkeys lists them`;
    const keys = [value].flat();
    if (!isStringList(keys)) return `"${action}" takes a key or a list of keys, such as "ctrl+o"`;
    const unknown = keys.find((key) => !KEY.test(key));
    return unknown === undefined ? undefined : `"${unknown}" is not a key; write it like "ctrl+o" or "shift+tab"`;
  }
}

/** The bindings in force. Without a terminal nobody has installed Pier's, yet extensions still ask for key names. */
export function activeKeybindings(): TuiKeybindingsManager {
  if (!getKeybindings().getDefinition("app.interrupt")) setKeybindings(KeybindingsManager.create());
  return getKeybindings();
}
