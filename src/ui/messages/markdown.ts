import type { DefaultTextStyle, MarkdownTheme } from "@earendil-works/pi-tui";
import { errorMessage } from "../../base/errors.ts";
import { plainLine, plainText } from "../../base/plain-text.ts";
import type { MarkdownTransformContext, MarkdownTransformer } from "../../core/extensions/types.ts";
import { SafeMarkdown } from "../components/safe-markdown.ts";
import { getMarkdownTheme } from "../theme/widgets.ts";

const REMEMBERED_BLOCKS = 200;

/** The parameters that close the constructor of every component that shows Markdown. */
export type MarkdownArguments = [transformers?: readonly MarkdownTransformer[], messageId?: string, timestamp?: string];

export type MarkdownSource = Omit<MarkdownTransformContext, "availableWidth" | "messageId" | "timestamp">;

function transformed(
  text: string,
  transformers: readonly MarkdownTransformer[],
  context: MarkdownTransformContext,
): string {
  return transformers.reduce((current, transform) => {
    try {
      const next = transform(current, context);
      return typeof next === "string" ? next : current;
    } catch (error) {
      return `${current}\n\n_A Markdown transformer failed: ${plainLine(errorMessage(error))}_`;
    }
  }, text);
}

/** A growing reply is drawn again with every piece. Its finished code blocks need not be highlighted again. */
function rememberingCode(markdownTheme: MarkdownTheme): MarkdownTheme {
  const { highlightCode } = markdownTheme;
  if (!highlightCode) return markdownTheme;
  const recent = new Map<string, string[]>();
  return {
    ...markdownTheme,
    highlightCode(code, language) {
      const key = `${language}\n${code}`;
      if (recent.size > REMEMBERED_BLOCKS) recent.clear();
      const lines = recent.get(key) ?? highlightCode(code, language);
      recent.set(key, lines);
      return lines;
    },
  };
}

export type MarkdownFactory = (
  text: string,
  source: MarkdownSource,
  style?: DefaultTextStyle,
  paddingX?: number,
) => SafeMarkdown;

/** Makes the Markdown components of one message. Their text is cleaned, then passed through the extensions' transformers. */
export function markdownFactory(
  markdownTheme: MarkdownTheme = getMarkdownTheme(),
  ...[transformers = [], messageId, timestamp]: MarkdownArguments
): MarkdownFactory {
  return (text, source, style, paddingX = 0) =>
    new SafeMarkdown(text, paddingX, 0, source.isStreaming ? rememberingCode(markdownTheme) : markdownTheme, style, {
      // What a user typed keeps their numbering and backslashes.
      preserveOrderedListMarkers: source.messageType === "user",
      preserveBackslashEscapes: source.messageType === "user",
      transform: (markdown, availableWidth) =>
        transformed(plainText(markdown), transformers, { ...source, messageId, timestamp, availableWidth }),
    });
}
