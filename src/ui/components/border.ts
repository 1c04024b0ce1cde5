import type { Component } from "@earendil-works/pi-tui";
import { paint } from "../theme/widgets.ts";

/** A rule as wide as the screen. */
export class DynamicBorder implements Component {
  private readonly color: (text: string) => string;

  constructor(color: (text: string) => string = paint("border")) {
    this.color = color;
  }

  invalidate(): void {}

  render(width: number): string[] {
    return [this.color("─".repeat(Math.max(1, width)))];
  }
}
