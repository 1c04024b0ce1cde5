import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { headingOf, type Part } from "./parts.ts";

export interface Layout {
  rows: string[];
  /** The row on which each part starts. */
  headings: number[];
  /** The row on which each match starts. */
  matches: number[];
}

export interface Styles {
  heading(text: string): string;
  match(text: string): string;
}

/** Zero-width, so it rides through the wrapping and tells which row a match landed on. */
const MATCH_MARK = "\x1b_match\x07";

/** Searches before it wraps, so that a phrase is found even when it breaks across rows. */
export function layOut(parts: Part[], width: number, query: string, styles: Styles): Layout {
  const pattern = query ? new RegExp(query.replace(/\W/g, "\\$&"), "gi") : undefined;
  const layout: Layout = { rows: [], headings: [], matches: [] };
  const add = (text: string, style = (row: string): string => row): void => {
    const plain = text.replaceAll("\t", "   ");
    const marked = pattern ? plain.replace(pattern, (found) => MATCH_MARK + styles.match(found)) : plain;
    for (const row of wrapTextWithAnsi(marked, width)) {
      const pieces = row.split(MATCH_MARK);
      for (let count = 1; count < pieces.length; count++) layout.matches.push(layout.rows.length);
      layout.rows.push(style(pieces.join("")));
    }
  };
  for (const part of parts) {
    layout.headings.push(layout.rows.length);
    add(headingOf(part), styles.heading);
    for (const line of [...part.text.split("\n"), ""]) add(line);
  }
  return layout;
}
