import {
  type Component,
  Container,
  type Focusable,
  type Keybinding,
  Spacer,
  type TUI,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { DynamicBorder } from "../components/border.ts";
import { LiveText } from "../components/live-text.ts";
import { hintRow } from "../key-hints.ts";
import { activeKeybindings } from "../keybindings.ts";
import { theme } from "../theme/active.ts";

export type Hint = readonly [action: Keybinding, description: string];

export interface DialogLayout {
  /** May be styled, and may span lines. */
  title: string | (() => string);
  description?: string;
  body: Component[];
  hints: () => readonly Hint[];
}

export interface DialogOptions {
  tui?: TUI;
  /** Milliseconds after which the dialog cancels itself. */
  timeout?: number;
  description?: string;
}

/** Breaks between hints, never within one. */
function hintRows(hints: readonly Hint[], width: number): string {
  const rows: Hint[][] = [];
  for (const hint of hints) {
    const last = rows.at(-1);
    if (last && visibleWidth(hintRow([...last, hint])) <= width) last.push(hint);
    else rows.push([hint]);
  }
  return rows.map(hintRow).join("\n");
}

export function isKey(data: string, action: Keybinding): boolean {
  return activeKeybindings().matches(data, action);
}

/** The frame that every dialog shares: two rules, a title, a body and a row of key hints. */
export class Dialog extends Container implements Focusable {
  readonly capturesViewportInput = true;
  #field: Focusable | undefined;
  #focused = false;
  #secondsLeft: number | undefined;
  #timer: NodeJS.Timeout | undefined;

  get focused(): boolean {
    return this.#focused;
  }

  set focused(focused: boolean) {
    this.#focused = focused;
    if (this.#field) this.#field.focused = focused;
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  protected layOut({ title, description = "", body, hints }: DialogLayout): void {
    const countdown = (): string => (this.#secondsLeft ? theme.fg("dim", ` (${this.#secondsLeft}s)`) : "");
    const heading = (): string => {
      const [first = "", ...rest] = (typeof title === "string" ? title : title()).split("\n");
      return [theme.fg("accent", theme.bold(first)) + countdown(), ...rest].join("\n");
    };
    this.children = [
      new DynamicBorder(),
      new LiveText(heading),
      new LiveText(() => description && theme.fg("muted", description)),
      new Spacer(1),
      ...body,
      new Spacer(1),
      new LiveText((width) => hintRows(hints(), width)),
      new DynamicBorder(),
    ];
  }

  /** Gives the cursor to a text field, which input methods need in order to place their window. */
  protected focusOn(field: Focusable | undefined): void {
    this.#field = field;
    if (field) field.focused = this.#focused;
  }

  protected countDown({ timeout, tui }: DialogOptions, expire: () => void): void {
    if (!timeout) return;
    const deadline = performance.now() + timeout;
    const tick = (): void => {
      const left = deadline - performance.now();
      this.#secondsLeft = Math.max(1, Math.round(left / 1000));
      this.#timer = left > 1000 ? setTimeout(tick, left % 1000 || 1000) : setTimeout(expire, left);
      tui?.requestRender();
    };
    tick();
  }
}
