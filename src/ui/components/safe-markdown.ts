import { type Component, Markdown, Text } from "@earendil-works/pi-tui";
import { HARMLESS_LENGTH, isTractableMarkdown, MAX_MARKDOWN_LENGTH } from "../../base/markdown-limits.ts";
import { plainText } from "../../base/plain-text.ts";

/** Markdown from outside. A text that the parser cannot cope with is shown as it was typed. */
export class SafeMarkdown implements Component {
  readonly #markdown: Markdown;
  readonly #paddingX: number;
  #text: string;
  #checkedLength = 0;
  #verbatim: Text | undefined;

  constructor(...args: ConstructorParameters<typeof Markdown>) {
    [this.#text, this.#paddingX] = args;
    this.#markdown = new Markdown(...args);
  }

  setText(text: string): void {
    if (text === this.#text) return;
    if (!text.startsWith(this.#text)) this.#checkedLength = 0;
    this.#text = text;
    this.#markdown.setText(text);
    this.#verbatim?.setText(plainText(text));
  }

  invalidate(): void {
    this.#markdown.invalidate();
  }

  render(width: number): readonly string[] {
    try {
      if (!this.#verbatim && this.#isTractable()) return this.#markdown.render(width);
    } catch {
      // Thousands of nested quotes or lists overflow the stack.
    }
    this.#verbatim ??= new Text(plainText(this.#text), this.#paddingX, 0);
    return this.#verbatim.render(width);
  }

  /** A growing text is checked at intervals, each time from the paragraph in which the last check ended. */
  #isTractable(): boolean {
    const text = this.#text;
    if (text.length - this.#checkedLength <= HARMLESS_LENGTH) return true;
    const unchecked = text.slice(text.lastIndexOf("\n\n", this.#checkedLength) + 1);
    this.#checkedLength = text.length;
    return text.length <= MAX_MARKDOWN_LENGTH && isTractableMarkdown(plainText(unchecked));
  }
}
