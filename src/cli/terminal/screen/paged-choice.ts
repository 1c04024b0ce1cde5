import { type Component, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { Dialog, type DialogOptions, isKey } from "../../../ui/dialogs/dialog.ts";
import { ScrollingList } from "../../../ui/dialogs/list.ts";
import { hintRow } from "../../../ui/key-hints.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { Screen } from "./screen.ts";

/** The rows that the dialog's frame and the footer take. */
const FRAME_ROWS = 12;
const MAX_CHOICE_ROWS = 6;

export interface PagedChoiceOptions extends DialogOptions {
  title: string;
  /** The styled text that the user decides about. */
  lines(): string[];
  labels: string[];
  onChoose(index: number): void;
  onCancel(): void;
  /** Gets the keys that mean nothing here. */
  onOtherKey?(data: string): void;
}

/** How many rows of text fit above `choiceCount` choices. */
export function pageHeight({ terminal }: Screen, choiceCount: number): number {
  return Math.max(3, terminal.rows - FRAME_ROWS - Math.min(choiceCount, MAX_CHOICE_ROWS));
}

/** Long lines wrap, so that no part of the text is out of reach. */
function createPager(getLines: () => string[], height: () => number): Component & { turn(pages: number): void } {
  let top = 0;
  let wrapped: { width: number; lines: string[] } | undefined;
  return {
    turn(pages) {
      top += pages * height();
    },
    invalidate() {
      wrapped = undefined;
    },
    render(width) {
      const wrap = (line: string): string[] => wrapTextWithAnsi(line.replaceAll("\t", "  "), Math.max(1, width - 2));
      if (wrapped?.width !== width) wrapped = { width, lines: getLines().flatMap(wrap) };
      const { lines } = wrapped;
      top = Math.max(0, Math.min(top, lines.length - height()));
      const page = lines.slice(top, top + height());
      const position = theme.fg("warning", `lines ${top + 1}-${top + page.length} of ${lines.length}`);
      const keys = hintRow([
        ["tui.select.pageDown", "more"],
        ["tui.select.pageUp", "back"],
      ]);
      const status = page.length < lines.length ? `${position}  ${keys}` : "";
      return [...page, status].map((line) => truncateToWidth(` ${line}`, width, ""));
    },
  };
}

/** A decision about a text that may be longer than the screen. The choices stay in view while the text is paged. */
export class PagedChoice extends Dialog {
  readonly handleInput: (data: string) => void;

  constructor(screen: Screen, options: PagedChoiceOptions) {
    super();
    const { labels, onChoose, onCancel, onOtherKey } = options;
    const pager = createPager(options.lines, () => pageHeight(screen, labels.length));
    const choices = new ScrollingList<string>((label) => ({ label: label.replace(/[\n\t]+/g, " ") }), MAX_CHOICE_ROWS);
    choices.items = labels;
    this.handleInput = (data) => {
      if (isKey(data, "tui.select.pageDown")) pager.turn(1);
      else if (isKey(data, "tui.select.pageUp")) pager.turn(-1);
      else if (isKey(data, "tui.select.confirm")) onChoose(choices.index);
      else if (isKey(data, "tui.select.cancel")) onCancel();
      else if (!choices.move(data)) onOtherKey?.(data);
    };
    this.layOut({
      ...options,
      body: [pager, choices],
      hints: () => [
        ["tui.select.confirm", "choose"],
        ["tui.select.cancel", "cancel"],
      ],
    });
    this.countDown(options, onCancel);
  }
}
