import type { ThemeColor } from "../../core/theme.ts";
import { theme } from "../theme/active.ts";
import { highlightToHtml } from "./html.ts";
import { SCOPES_BY_COLOR } from "./scopes.ts";

const MARKUP = /<span class="(?:hljs-)?([\w-]+)[^>]*>|<\/span>|([^<]+)/g;
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'", "&amp;": "&" };

function colorOf(scope: string): ThemeColor | undefined {
  return (Object.keys(SCOPES_BY_COLOR) as ThemeColor[]).find((color) => SCOPES_BY_COLOR[color]?.includes(scope));
}

/** Each line is coloured by itself, so that any of them can be shown without the others. */
export function paintLines(color: ThemeColor, text: string): string[] {
  return text.split("\n").map((line) => line && theme.fg(color, line));
}

/** The lines of `code`, coloured. */
export function highlightCode(code: string, language?: string): string[] {
  const html = highlightToHtml(code, language?.trim().split(/\s/)[0]);
  if (!html) return paintLines("mdCodeBlock", code);
  const open: ThemeColor[] = [];
  let painted = "";
  for (const [, scope, text] of html.matchAll(MARKUP)) {
    const current = open.at(-1) ?? "mdCodeBlock";
    if (scope) open.push(colorOf(scope) ?? current);
    else if (text)
      painted += paintLines(
        current,
        text.replace(/&[^;]+;/g, (entity) => ENTITIES[entity] ?? entity),
      ).join("\n");
    else open.pop();
  }
  return painted.split("\n");
}
