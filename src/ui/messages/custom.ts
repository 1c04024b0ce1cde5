import { type Component, type MarkdownTheme, Text } from "@earendil-works/pi-tui";
import { plainLine } from "../../base/plain-text.ts";
import type { EntryRenderer, MessageRenderer } from "../../core/extensions/types.ts";
import type { CustomMessage } from "../../core/messages.ts";
import type { CustomEntry } from "../../core/session/entries.ts";
import { drawGuarded } from "../components/guarded.ts";
import { textOf } from "../format.ts";
import { keyHint, keyText } from "../key-hints.ts";
import { theme } from "../theme/active.ts";
import { paint } from "../theme/widgets.ts";
import { Block } from "./block.ts";
import { type MarkdownArguments, type MarkdownFactory, markdownFactory } from "./markdown.ts";

/** An extension's message, drawn by its renderer or else as Markdown under its type. */
export class CustomMessageComponent extends Block {
  readonly #message: CustomMessage;
  readonly #renderer: MessageRenderer | undefined;
  readonly #markdown: MarkdownFactory;

  constructor(
    message: CustomMessage,
    renderer?: MessageRenderer,
    markdownTheme?: MarkdownTheme,
    outputPad?: number,
    ...rest: MarkdownArguments
  ) {
    super(outputPad);
    this.#message = message;
    this.#renderer = renderer;
    this.#markdown = markdownFactory(markdownTheme, ...rest);
  }

  protected build(): Component[] {
    const options = { expanded: this.expanded, outputPad: this.outputPad, keyHint, keyText };
    return drawGuarded(
      `The renderer of ${this.#message.customType}`,
      () => this.#renderer?.(this.#message, options, theme),
      () => [this.#standard()],
    );
  }

  #standard(): Component {
    const { customType, content } = this.#message;
    const source = { messageType: "custom", isStreaming: false } as const;
    return this.panel("customMessageBg", [
      new Text(theme.fg("customMessageLabel", theme.bold(plainLine(customType))), 0, 0),
      this.#markdown(textOf(content), source, { color: paint("customMessageText") }),
    ]);
  }
}

/** An extension's own entry. It takes no room when its renderer declines. */
export class CustomEntryComponent extends Block {
  readonly #entry: CustomEntry;
  readonly #renderer: EntryRenderer;

  constructor(entry: CustomEntry, renderer: EntryRenderer, outputPad?: number) {
    super(outputPad);
    this.#entry = entry;
    this.#renderer = renderer;
  }

  protected build(): Component[] {
    return drawGuarded(
      `The renderer of ${this.#entry.customType}`,
      () => this.#renderer(this.#entry, { expanded: this.expanded, keyHint, keyText }, theme),
      () => [],
    );
  }
}
