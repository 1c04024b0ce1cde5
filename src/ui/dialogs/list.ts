import { type Component, getSelectPageIndex, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { activeKeybindings } from "../keybindings.ts";
import { theme } from "../theme/active.ts";
import { isKey } from "./dialog.ts";

/** One line of a list. Both parts may be styled, so text from outside must be made plain first. */
export interface Row {
  label: string;
  /** Set against the right edge. */
  note?: string;
}

/** A window on a list, with a cursor. Only the visible rows are formatted, so its length does not matter. */
export class ScrollingList<Item> implements Component {
  items: readonly Item[] = [];
  index = 0;
  height: number;
  readonly #row: (item: Item) => Row;

  constructor(row: (item: Item) => Row, height: number) {
    this.#row = row;
    this.height = height;
  }

  get selected(): Item | undefined {
    return this.items[this.index];
  }

  /** Returns false for a key that is not one of the movement keys. */
  move(data: string): boolean {
    const count = Math.max(1, this.items.length);
    const step = Number(isKey(data, "tui.select.down")) - Number(isKey(data, "tui.select.up"));
    const next = step
      ? (this.index + step + count) % count
      : getSelectPageIndex(activeKeybindings(), data, this.index, count, this.height);
    this.index = next ?? this.index;
    return next !== undefined;
  }

  invalidate(): void {}

  render(width: number): string[] {
    const { items, index } = this;
    const first = Math.max(0, Math.min(index - (this.height >> 1), items.length - this.height));
    const lines = items
      .slice(first, first + this.height)
      .map((item, offset) => this.#line(this.#row(item), first + offset === index, width));
    if (items.length > this.height) lines.push(theme.fg("dim", `   ${index + 1}/${items.length}`));
    return lines.map((line) => truncateToWidth(line, width, ""));
  }

  #line({ label, note = "" }: Row, selected: boolean, width: number): string {
    const right = truncateToWidth(note && `  ${note} `, width >> 1, "…");
    const left = truncateToWidth(label, Math.max(1, width - 3 - visibleWidth(right)), "…", true);
    if (!selected) return `   ${left}${theme.fg("dim", right)}`;
    return theme.bg("selectedBg", theme.fg("accent", ` → ${left}`) + theme.fg("muted", right));
  }
}
