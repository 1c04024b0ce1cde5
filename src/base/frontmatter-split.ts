const OPENING_FENCE = /^(?:[ \t]*\n)*-{3,}[ \t]*\n/;
const CLOSING_FENCE = /^-{3,}[ \t]*$/m;
/** How far into a file its opening fence may be. */
const MAX_LEAD = 4096;

export interface Document {
  /** The text between the fences. Undefined when there are none. */
  header?: string;
  /** The file's line on which the header begins. */
  headerLine: number;
  body: string;
}

/** Parts a Markdown file at its `---` fences. A byte-order mark, CRLF and leading blank lines make no difference. */
export function splitDocument(content: string): Document {
  const text = content.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  const opening = OPENING_FENCE.exec(text.slice(0, MAX_LEAD))?.[0];
  if (opening === undefined) return { headerLine: 1, body: text };
  const headerLine = opening.split("\n").length;
  const rest = text.slice(opening.length);
  const closing = CLOSING_FENCE.exec(rest);
  if (!closing) return { headerLine, body: text };
  return {
    header: rest.slice(0, closing.index),
    headerLine,
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
}
