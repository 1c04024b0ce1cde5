import { Marked } from "marked";
import { lexMarkdown } from "../markdown-limits.ts";
import { externalLink, Html, html } from "./html.ts";

export interface MarkdownOptions {
  /** Coloured code, or undefined to leave it plain. */
  highlight?: (code: string, language: string) => Html | undefined;
  /** What to show for the HTML that an author embedded. By default, its source. */
  embedded?: (markup: string) => Html;
}

/** A Markdown renderer for text from outside: embedded HTML stays text, and images become links, so nothing is fetched. */
export function markdownRenderer({
  highlight,
  embedded = (markup) => html`${markup}`,
}: MarkdownOptions = {}): (text: string) => Html {
  const marked = new Marked({
    renderer: {
      html({ text, block }) {
        const shown = embedded(block ? text.trim() : text);
        return (block && shown.markup.trim() ? html`<p class="verbatim">${shown}</p>` : shown).markup;
      },
      // marked leaves text unescaped after an opening <script>, <pre>, <code> or <kbd>.
      text: (token) => ("escaped" in token && token.escaped ? html`${token.text}`.markup : false),
      image: ({ href, text }) => externalLink(href, text || "image").markup,
      link({ href, tokens }) {
        const label = tokens.map((token) =>
          token.type === "image" ? { type: "text", raw: token.raw, text: token.text } : token,
        );
        return externalLink(href, new Html(this.parser.parseInline(label))).markup;
      },
      code: ({ text, lang = "" }) =>
        html`<pre><code>${highlight?.(text, lang.split(/\s/)[0] ?? "") ?? text}</code></pre>`.markup,
    },
  });
  const verbatim = (text: string): Html => html`<p class="verbatim">${text}</p>`;
  return (text) => {
    const tokens = lexMarkdown(text);
    try {
      return tokens ? new Html(marked.parser(tokens)) : verbatim(text);
    } catch {
      // Thousands of nested quotes or lists overflow the parser's stack.
      return verbatim(text);
    }
  };
}
