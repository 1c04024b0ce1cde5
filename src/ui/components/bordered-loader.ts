import { CancellableLoader, Container, Spacer, type TUI } from "@earendil-works/pi-tui";
import type { Theme } from "../../core/theme.ts";
import { hintRow } from "../key-hints.ts";
import { DynamicBorder } from "./border.ts";
import { LiveText } from "./live-text.ts";

/** A spinner between two rules. Escape aborts its signal, unless it is made with `cancellable: false`. */
export class BorderedLoader extends Container {
  readonly #loader: CancellableLoader;
  readonly #cancellable: boolean;

  constructor(tui: TUI, theme: Theme, message: string, { cancellable = true }: { cancellable?: boolean } = {}) {
    super();
    this.#cancellable = cancellable;
    this.#loader = new CancellableLoader(
      tui,
      (text) => theme.fg("accent", text),
      (text) => theme.fg("muted", text),
      message,
    );
    const rule = new DynamicBorder((text) => theme.fg("border", text));
    const hint = new LiveText(() => (cancellable ? hintRow([["tui.select.cancel", "cancel"]]) : ""));
    this.children = [rule, this.#loader, new Spacer(1), hint, rule];
  }

  get signal(): AbortSignal {
    return this.#loader.signal;
  }

  set onAbort(handler: (() => void) | undefined) {
    this.#loader.onAbort = handler;
  }

  handleInput(data: string): void {
    if (this.#cancellable) this.#loader.handleInput(data);
  }

  dispose(): void {
    this.#loader.dispose();
  }
}
