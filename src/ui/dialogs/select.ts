import { visibleWidth } from "@earendil-works/pi-tui";
import { theme } from "../theme/active.ts";
import type { DialogOptions } from "./dialog.ts";
import { Picker } from "./picker.ts";

const VIM_KEYS: Record<string, number> = { j: 1, k: -1 };

/** `ctx.ui.select` and `ctx.ui.confirm`. An extension may style its title and options. */
export class ExtensionSelectorComponent extends Picker<string> {
  constructor(
    title: string,
    options: string[],
    onSelect: (option: string) => void,
    onCancel: () => void,
    settings: DialogOptions & { onToggleToolsExpanded?: () => void } = {},
  ) {
    super({
      title,
      description: settings.description,
      items: options,
      row: (option) => ({ label: option.replace(/[\r\n\t]+/g, " ") }),
      // An option that does not fit its row is still to be read in full before it is chosen.
      detail: (option = "", width) =>
        option.includes("\n") || visibleWidth(option) >= width ? `\n${theme.fg("muted", option)}` : "",
      actions: [{ key: "app.tools.expand", run: () => settings.onToggleToolsExpanded?.() }],
      height: 12,
      onSelect,
      onCancel,
    });
    this.countDown(settings, onCancel);
  }

  override handleInput(data: string): void {
    const { list } = this;
    if (Object.hasOwn(VIM_KEYS, data)) {
      list.index = Math.max(0, Math.min(list.items.length - 1, list.index + (VIM_KEYS[data] ?? 0)));
    } else super.handleInput(data);
  }
}
