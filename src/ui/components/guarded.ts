import {
  type Component,
  Text,
  type TuiMouseEvent,
  type TuiMouseEventResult,
  truncateToWidth,
  visibleWidth,
} from "@earendil-works/pi-tui";
import { errorMessage } from "../../base/errors.ts";
import { plainLine } from "../../base/plain-text.ts";
import { theme } from "../theme/active.ts";
import { stack } from "./stack.ts";

/** pi-tui stops on a line that is wider than the screen, and loses its place on one that holds a line break. */
function fit(lines: readonly string[], width: number): readonly string[] {
  const isImage = (line: string): boolean => line.includes("\x1b_G") || line.includes("\x1b]1337;File=");
  return lines
    .flatMap((line) => line.split(/\r?\n/))
    .map((line) => (isImage(line) || visibleWidth(line) <= width ? line : truncateToWidth(line, width, "…")));
}

function sameLines(a: readonly string[], b: readonly string[]): boolean {
  return a.length === b.length && a.every((line, index) => line === b[index]);
}

export function failureNotice(what: string, error: unknown): Component {
  return new Text(theme.fg("error", plainLine(`${what} failed: ${errorMessage(error)}`)), 0, 0);
}

/** An extension's component, which may throw or overflow without harm to the screen. */
export class Guarded implements Component {
  #inner: Component;
  readonly #onFailure: (error: unknown) => Component;
  #cache: { width: number; given: readonly string[]; fitted: readonly string[] } | undefined;

  /** `onFailure` gives what is drawn in its place from then on. */
  constructor(inner: Component, onFailure: (error: unknown) => Component) {
    this.#inner = inner;
    this.#onFailure = onFailure;
  }

  invalidate(): void {
    try {
      this.#inner.invalidate?.();
    } catch (error) {
      this.#inner = this.#onFailure(error);
    }
  }

  handleMouse(event: TuiMouseEvent): TuiMouseEventResult | undefined {
    try {
      return this.#inner.handleMouse?.(event);
    } catch (error) {
      this.#inner = this.#onFailure(error);
      return { handled: true, render: true };
    }
  }

  render(width: number): readonly string[] {
    try {
      const given = this.#inner.render(width);
      if (this.#cache?.width !== width || !sameLines(this.#cache.given, given)) {
        this.#cache = { width, given: [...given], fitted: fit(given, width) };
      }
      return this.#cache.fitted;
    } catch (error) {
      this.#inner = this.#onFailure(error);
      return this.#inner.render(width);
    }
  }
}

/**
 * What an extension's renderer draws. When it fails, at once or in a later frame, the fault is named and
 * `fallback` is drawn. When it declines, there is only `fallback`.
 */
export function drawGuarded(what: string, draw: () => Component | undefined, fallback: () => Component[]): Component[] {
  const recover = (error: unknown): Component => stack([failureNotice(what, error), ...fallback()]);
  try {
    const drawn = draw();
    return drawn ? [new Guarded(drawn, recover)] : fallback();
  } catch (error) {
    return [recover(error)];
  }
}
