import { Box, type Component, Container, Spacer } from "@earendil-works/pi-tui";
import type { ThemeBg } from "../../core/theme.ts";
import { theme } from "../theme/active.ts";

/** An item of the transcript. It is built when it is next drawn, so changes between two frames cost nothing. */
export abstract class Block extends Container {
  protected expanded = false;
  protected outputPad: number;
  #stale = true;

  constructor(outputPad = 1) {
    super();
    this.outputPad = outputPad;
  }

  /** An empty list takes no room. Anything else gets a blank line above it. */
  protected abstract build(): Component[];

  setExpanded(expanded: boolean): void {
    if (expanded !== this.expanded) this.changed();
    this.expanded = expanded;
  }

  setOutputPad(padding: number): void {
    this.outputPad = padding;
    this.invalidate();
  }

  override invalidate(): void {
    super.invalidate();
    this.changed();
  }

  override render(width: number): readonly string[] {
    if (this.#stale) {
      this.#stale = false;
      const parts = this.build();
      this.children = parts.length ? [new Spacer(1), ...parts] : [];
    }
    return super.render(width);
  }

  protected changed(): void {
    this.#stale = true;
  }

  protected panel(background: ThemeBg, children: Component[]): Component {
    const box = new Box(this.outputPad, 1, (text) => theme.bg(background, text));
    box.children = children;
    return box;
  }
}
