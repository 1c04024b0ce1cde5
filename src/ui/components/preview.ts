import { type Component, Text, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plainText } from "../../base/plain-text.ts";
import { plural } from "../../base/quantities.ts";
import { countLineFeeds } from "../../core/tools/truncate.ts";
import { paintLines } from "../highlight/ansi.ts";
import { hintRow } from "../key-hints.ts";
import { theme } from "../theme/active.ts";

/** Even expanded, a text shows no more than this, so that one huge result cannot stall the screen. */
const EXPANDED_ROWS = 4_000;
const EXPANDED_CHARACTERS = 200_000;

export interface PreviewOptions {
  expanded: boolean;
  /** Screen rows while it is folded. */
  rows: number;
  keep?: "start" | "end";
  /** Colours plain text, line for line. */
  paint?: (text: string) => string[];
}

function countLines(text: string): number {
  return countLineFeeds(text) + 1;
}

/** Text from outside, folded to a few rows. Only the part that shows is cleaned, coloured and wrapped. */
export class Preview implements Component {
  readonly #text: string;
  readonly #options: PreviewOptions;
  #cache: { width: number; lines: string[] } | undefined;

  constructor(text: string, options: PreviewOptions) {
    this.#text = text.trimEnd();
    this.#options = options;
  }

  invalidate(): void {
    this.#cache = undefined;
  }

  render(width: number): readonly string[] {
    if (this.#cache?.width !== width) this.#cache = { width, lines: this.#text ? this.#layOut(width) : [] };
    return this.#cache.lines;
  }

  #layOut(width: number): string[] {
    const { expanded, keep = "start", paint = (text) => paintLines("toolOutput", text) } = this.#options;
    const limit = expanded ? EXPANDED_ROWS : this.#options.rows;
    const take = <Part extends string | unknown[]>(whole: Part, count: number): Part =>
      (keep === "start" ? whole.slice(0, count) : whole.slice(Math.max(0, whole.length - count))) as Part;
    const piece = take(this.#text, Math.min(limit * (width + 1) * 2, EXPANDED_CHARACTERS));
    // A progress bar's carriage returns become line breaks: its frames neither run together nor hide anything.
    const lines = plainText(piece.replace(/\r+\n?/g, "\n"))
      .replaceAll("\t", "   ")
      .split("\n");
    const rows = paint(take(lines, limit).join("\n")).flatMap((line) => wrapTextWithAnsi(line, width));
    if (piece.length === this.#text.length && Math.max(lines.length, rows.length) <= limit) return rows;
    const size = theme.fg("dim", `… ${plural(Math.max(lines.length, countLines(this.#text)), "line")} in all`);
    const hint = expanded ? size : `${size}  ${hintRow([["app.tools.expand", "to expand"]])}`;
    const note = truncateToWidth(hint, width, "");
    return keep === "start" ? [...take(rows, limit), note] : [note, ...take(rows, limit)];
  }
}

export interface VisualTruncateResult {
  visualLines: readonly string[];
  skippedCount: number;
}

/** Wraps styled text and keeps some of its rows. */
export function truncateToVisualLines(
  text: string,
  maxRows: number,
  width: number,
  paddingX = 0,
  keep: "start" | "end" = "end",
): VisualTruncateResult {
  const rows = new Text(text, paddingX, 0).render(width);
  const skippedCount = Math.max(0, rows.length - maxRows);
  return { visualLines: keep === "start" ? rows.slice(0, maxRows) : rows.slice(skippedCount), skippedCount };
}
