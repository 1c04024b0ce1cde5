import type { AssistantMessage } from "@earendil-works/pi-ai";
import { type Component, type MarkdownTheme, Spacer, Text } from "@earendil-works/pi-tui";
import { plainText } from "../../base/plain-text.ts";
import type { SafeMarkdown } from "../components/safe-markdown.ts";
import { describeEarlyEnd } from "../format.ts";
import { theme } from "../theme/active.ts";
import { paint } from "../theme/widgets.ts";
import { Block } from "./block.ts";
import { type MarkdownArguments, type MarkdownFactory, markdownFactory } from "./markdown.ts";

/** The text and thinking of a reply. Its tool calls have components of their own. */
export class AssistantMessageComponent extends Block {
  #message: AssistantMessage | undefined;
  #isStreaming = false;
  #hideThinking: boolean;
  #thinkingLabel: string;
  readonly #markdown: MarkdownFactory;
  /** Kept while the reply grows, because a Markdown component parses only the blocks that changed. */
  readonly #rendered = new Map<string, SafeMarkdown>();

  constructor(
    message?: AssistantMessage,
    hideThinking = false,
    markdownTheme?: MarkdownTheme,
    thinkingLabel = "Thinking…",
    outputPad?: number,
    ...rest: MarkdownArguments
  ) {
    super(outputPad);
    this.#message = message;
    this.#hideThinking = hideThinking;
    this.#thinkingLabel = thinkingLabel;
    this.#markdown = markdownFactory(markdownTheme, ...rest);
  }

  updateContent(message: AssistantMessage, isStreaming = false): void {
    if (isStreaming !== this.#isStreaming) this.#rendered.clear();
    this.#message = message;
    this.#isStreaming = isStreaming;
    this.changed();
  }

  setHideThinkingBlock(hide: boolean): void {
    this.#hideThinking = hide;
    this.changed();
  }

  setHiddenThinkingLabel(label: string): void {
    this.#thinkingLabel = label;
    this.changed();
  }

  override invalidate(): void {
    this.#rendered.clear();
    super.invalidate();
  }

  protected build(): Component[] {
    if (!this.#message) return [];
    const parts = this.#message.content.flatMap((part, index) => {
      if (part.type === "text" && part.text.trim()) return this.#prose("assistant", index, part.text);
      if (part.type !== "thinking" || !part.thinking.trim()) return [];
      if (!this.#hideThinking) return this.#prose("assistant-thinking", index, part.thinking);
      return new Text(theme.italic(theme.fg("thinkingText", this.#thinkingLabel)), this.outputPad, 0);
    });
    const ending = this.#isStreaming ? undefined : describeEarlyEnd(this.#message);
    const color = this.#message.stopReason === "error" ? "error" : "warning";
    if (ending) parts.push(new Text(theme.fg(color, plainText(ending)), this.outputPad, 0));
    return parts.flatMap((part, index) => (index ? [new Spacer(1), part] : part));
  }

  #prose(messageType: "assistant" | "assistant-thinking", index: number, raw: string): Component {
    const key = `${messageType} ${index}`;
    const text = raw.trim();
    const style = messageType === "assistant" ? undefined : { color: paint("thinkingText"), italic: true };
    const source = { messageType, isStreaming: this.#isStreaming };
    const component = this.#rendered.get(key) ?? this.#markdown(text, source, style, this.outputPad);
    component.setText(text);
    this.#rendered.set(key, component);
    return component;
  }
}
