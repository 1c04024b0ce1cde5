import type { Keybinding } from "@earendil-works/pi-tui";
import { keyText } from "../../../ui/key-hints.ts";
import type { App } from "../app.ts";
import { showTable, type TableRow } from "../screen/table.ts";

const GROUPS: Record<string, RegExp> = {
  "In lists": /^(tui\.select|app\.(tree|models)\.|app\.thinking\.save|app\.session\.(toggle|rename|delete))/,
  Scrolling: /^tui\.altScreen/,
  Editing: /^tui\./,
  Agent: /^app\./,
};

/** Every action with its keys and its name in keybindings.json. The most used come last, next to the editor. */
export function showHotkeys({ screen, runtime }: App): void {
  const { keybindings } = screen;
  const actions = Object.keys(keybindings.getResolvedBindings()) as Keybinding[];
  const groupOf = (action: string): string | undefined =>
    Object.keys(GROUPS).find((name) => GROUPS[name]?.test(action));
  const describe = (action: Keybinding): TableRow => [
    keyText(action) || "(none)",
    `${keybindings.getDefinition(action).description ?? ""} (${action})`,
  ];
  for (const group of Object.keys(GROUPS)) {
    showTable(screen, group, actions.filter((action) => groupOf(action) === group).map(describe));
  }
  const shortcuts = [...runtime.session.extensionRunner.getShortcuts()];
  showTable(
    screen,
    "From extensions",
    shortcuts.map(([key, { description, extensionPath }]) => [key, description ?? extensionPath]),
  );
}
