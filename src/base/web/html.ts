/** Markup that is safe to put in a page as it is. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

function toMarkup(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(toMarkup).join("");
  return content === false ? "" : String(content ?? "").replace(/[&<>"']/g, (character) => ENTITIES[character] ?? "");
}

/** A template whose values are escaped, unless they are `Html` themselves. Attribute values must be in quotes. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.map((part, index) => part + toMarkup(values[index])).join(""));
}

/** A link if `url` is a web or mail address, and otherwise only the label. */
export function externalLink(url: string | undefined, label: Content): Html {
  const isSafe = url && /^(https?:\/\/|mailto:)/i.test(url);
  return isSafe ? html`<a href="${url}" rel="nofollow noopener noreferrer">${label}</a>` : html`${label}`;
}

export interface Page {
  title: string;
  /** Content-Security-Policy directives. Whatever they do not allow is forbidden. */
  allow: string;
  head: Content;
  body: Content;
}

export function renderPage({ title, allow, head, body }: Page): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; ${allow}">
<title>${title}</title>
${head}
</head>
<body>${body}</body>
</html>
`.markup;
}
