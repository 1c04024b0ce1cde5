import type { Component, MarkdownTheme } from "@earendil-works/pi-tui";
import { paint } from "../theme/widgets.ts";
import { Block } from "./block.ts";
import { type MarkdownArguments, type MarkdownFactory, markdownFactory } from "./markdown.ts";

export class UserMessageComponent extends Block {
  readonly #text: string;
  readonly #markdown: MarkdownFactory;

  constructor(text: string, markdownTheme?: MarkdownTheme, outputPad?: number, ...rest: MarkdownArguments) {
    super(outputPad);
    this.#text = text;
    this.#markdown = markdownFactory(markdownTheme, ...rest);
  }

  /** It has nothing to fold. */
  override setExpanded(): void {}

  protected build(): Component[] {
    const source = { messageType: "user", isStreaming: false } as const;
    return [this.panel("userMessageBg", [this.#markdown(this.#text, source, { color: paint("userMessageText") })])];
  }
}
