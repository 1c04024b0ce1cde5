import type { ThinkingLevel } from "../../core/agent/types.ts";
import { Picker } from "../dialogs/picker.ts";
import { theme } from "../theme/active.ts";

/** `/thinking`. */
export class ThinkingSelectorComponent extends Picker<ThinkingLevel> {
  constructor(
    current: ThinkingLevel,
    levels: ThinkingLevel[],
    onSelect: (level: ThinkingLevel) => void,
    onCancel: () => void,
    onSelectAsDefault?: (level: ThinkingLevel) => void,
    defaultLevel?: ThinkingLevel,
  ) {
    super({
      title: "Choose a thinking level",
      description: "More thinking is slower and costs more.",
      items: levels,
      initial: (level) => level === current,
      row: (level) => ({
        label: `${theme.getThinkingBorderColor(level)("●")} ${level}`,
        note: [level === current && "current", level === defaultLevel && "default"].filter(Boolean).join(", "),
      }),
      actions: [
        {
          key: "app.thinking.save",
          hint: onSelectAsDefault && "save as default",
          run: (level) => level && onSelectAsDefault?.(level),
        },
      ],
      onSelect,
      onCancel,
    });
  }
}
