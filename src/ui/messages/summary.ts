import { type Component, type MarkdownTheme, Spacer, Text } from "@earendil-works/pi-tui";
import { plainLine } from "../../base/plain-text.ts";
import { formatCount } from "../../base/quantities.ts";
import type { BranchSummaryMessage, CompactionSummaryMessage } from "../../core/messages.ts";
import { hintRow } from "../key-hints.ts";
import { theme } from "../theme/active.ts";
import { paint } from "../theme/widgets.ts";
import { Block } from "./block.ts";
import { type MarkdownArguments, type MarkdownFactory, markdownFactory } from "./markdown.ts";

type Arguments = [markdownTheme?: MarkdownTheme, outputPad?: number, ...rest: MarkdownArguments];

interface Folded {
  label: string;
  caption: string;
  body: string;
}

/** Text that the model reads and the user seldom wants to: one line until it is expanded. */
class FoldedMessage extends Block {
  readonly #content: Folded;
  readonly #markdown: MarkdownFactory;

  constructor(content: Folded, ...[markdownTheme, outputPad, ...rest]: Arguments) {
    super(outputPad);
    this.#content = content;
    this.#markdown = markdownFactory(markdownTheme, ...rest);
  }

  protected build(): Component[] {
    const { label, caption, body } = this.#content;
    const heading = `${theme.fg("customMessageLabel", theme.bold(label))} ${theme.fg("customMessageText", caption)}`;
    const source = { messageType: "summary", isStreaming: false } as const;
    const parts = this.expanded
      ? [new Text(heading, 0, 0), new Spacer(1), this.#markdown(body, source, { color: paint("customMessageText") })]
      : [new Text(`${heading}  ${hintRow([["app.tools.expand", "to expand"]])}`, 0, 0)];
    return [this.panel("customMessageBg", parts)];
  }
}

export class CompactionSummaryMessageComponent extends FoldedMessage {
  constructor({ summary, tokensBefore }: CompactionSummaryMessage, ...rest: Arguments) {
    super({ label: "Compacted", caption: `from ${formatCount(tokensBefore)} tokens`, body: summary }, ...rest);
  }
}

export class BranchSummaryMessageComponent extends FoldedMessage {
  constructor({ summary }: BranchSummaryMessage, ...rest: Arguments) {
    super({ label: "Summary", caption: "of the branch that you left", body: summary }, ...rest);
  }
}

export class SkillInvocationMessageComponent extends FoldedMessage {
  constructor({ name, content }: { name: string; content: string }, ...rest: Arguments) {
    super({ label: "Skill", caption: plainLine(name), body: content }, ...rest);
  }
}
