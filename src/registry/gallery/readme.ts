import { Html, html } from "../../base/web/html.ts";
import { markdownRenderer } from "../../base/web/markdown.ts";

/** READMEs use these for layout, and read well without them. Any other tag is shown as text. */
const LAYOUT_TAG =
  /<!--[^<]*-->|<\/?(?:a|b|br|center|code|details|div|em|h[1-6]|hr|i|img|kbd|li|p|picture|source|span|strong|sub|summary|sup|table|tbody|t[dhr]|thead|ul|video)(?:[\s/][^<>]*)?>/gi;
const ENDS_A_LINE = /^<(br|\/(h\d|li|p|summary|tr))\b/i;
const LONE_HEADING = /^<h\d[^\n]*<\/h\d>$/i;

function withoutLayout(markup: string): Html {
  const text = markup.replace(/\s+/g, " ").replace(LAYOUT_TAG, (tag) => (ENDS_A_LINE.test(tag) ? "\n" : ""));
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  // Character references such as `&middot;` are kept: in text, they can only ever be text.
  const shown = new Html(html`${lines.join("\n") || text}`.markup.replace(/&amp;(#?\w+;)/g, "&$1"));
  return lines.length > 0 && LONE_HEADING.test(markup) ? html`<strong class="heading">${shown}</strong>` : shown;
}

export const renderReadme = markdownRenderer({ embedded: withoutLayout });
