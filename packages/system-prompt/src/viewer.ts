import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, Input, parseKey, truncateToWidth } from "@earendil-works/pi-tui";
import { type Layout, layOut } from "./layout.ts";
import type { Part } from "./parts.ts";

export interface ViewerOptions {
  parts: Part[];
  summary: string;
  query: string;
  theme: Theme;
  height(): number;
  close(): void;
}

const HINTS = "↑↓ scroll · tab next part · / search · q close";

/** A pager that fills the screen. */
export class PromptViewer implements Component, Focusable {
  readonly capturesViewportInput = true;
  focused = false;
  readonly #options: ViewerOptions;
  #query: string;
  #field: Input | undefined;
  #layout: Layout | undefined;
  #width = 80;
  #top = 0;
  /** Undefined until a new search has found its first match. */
  #match: number | undefined;

  constructor(options: ViewerOptions) {
    this.#options = options;
    this.#query = options.query;
  }

  invalidate(): void {
    this.#layout = undefined;
  }

  handleInput(data: string): void {
    if (this.#field) {
      this.#field.handleInput(data);
      if (this.#field) this.#search(this.#field.getValue());
      return;
    }
    const { rows, headings } = this.#laidOut();
    const page = this.#pageHeight();
    const key = (parseKey(data) ?? data).replace(/^shift\+([a-z])$/, (_, letter: string) => letter.toUpperCase());
    const steps = { down: 1, j: 1, up: -1, k: -1, pageDown: page, space: page, pageUp: -page };
    const places = { home: 0, g: 0, end: rows.length, G: rows.length };
    if (key in steps) this.#scrollTo(this.#top + steps[key as keyof typeof steps]);
    else if (key in places) this.#scrollTo(places[key as keyof typeof places]);
    else if (key === "tab") this.#scrollTo(headings.find((row) => row > this.#top) ?? rows.length);
    else if (key === "shift+tab") this.#scrollTo(headings.findLast((row) => row < this.#top) ?? 0);
    else if (key === "n" || key === "N") this.#showMatch((this.#match ?? 0) + (key === "n" ? 1 : -1));
    else if (key === "/") this.#openSearch();
    else if (["escape", "q", "ctrl+c"].includes(key)) this.#options.close();
  }

  render(width: number): string[] {
    if (width !== this.#width) this.invalidate();
    this.#width = width;
    const { theme, summary } = this.#options;
    const { rows, matches } = this.#laidOut();
    if (this.#match === undefined)
      this.#showMatch(
        Math.max(
          0,
          matches.findIndex((row) => row >= this.#top),
        ),
      );
    this.#scrollTo(this.#top);
    const body = Array.from({ length: this.#pageHeight() }, (_, offset) => {
      const row = this.#top + offset;
      return (row === matches[this.#match ?? 0] ? theme.fg("warning", "▌") : " ") + (rows[row] ?? "");
    });
    const fill = (line: string): string => truncateToWidth(line, width, "…", true);
    const title = ` ${theme.bold("System prompt")} ${theme.fg("muted", `· ${summary}`)}`;
    return [theme.bg("selectedBg", fill(title)), ...body.map(fill), theme.bg("selectedBg", fill(this.#footer(width)))];
  }

  #footer(width: number): string {
    const { rows, matches } = this.#laidOut();
    const found = matches.length ? `match ${(this.#match ?? 0) + 1} of ${matches.length}` : "no match";
    if (this.#field) {
      this.#field.focused = this.focused;
      return `${this.#field.render(Math.max(4, width - found.length - 2))[0]} ${this.#query && found}`;
    }
    const percent = Math.min(100, Math.round((100 * (this.#top + this.#pageHeight())) / Math.max(1, rows.length)));
    const notes = [`${percent}%`, this.#query && `${found} (n, N)`, HINTS];
    return this.#options.theme.fg("muted", ` ${notes.filter(Boolean).join(" · ")}`);
  }

  #pageHeight(): number {
    return Math.max(1, this.#options.height() - 2);
  }

  #laidOut(): Layout {
    const { parts, theme } = this.#options;
    this.#layout ??= layOut(parts, Math.max(1, this.#width - 2), this.#query, {
      heading: (text) => theme.fg("accent", theme.bold(text)),
      match: (text) => theme.inverse(text),
    });
    return this.#layout;
  }

  #scrollTo(row: number): void {
    this.#top = Math.max(0, Math.min(row, this.#laidOut().rows.length - this.#pageHeight()));
  }

  #showMatch(index: number): void {
    const { matches } = this.#laidOut();
    this.#match = matches.length && (index + matches.length) % matches.length;
    const row = matches[this.#match] ?? this.#top;
    if (row < this.#top || row >= this.#top + this.#pageHeight()) this.#scrollTo(row - (this.#pageHeight() >> 1));
  }

  #search(query: string): void {
    if (query === this.#query) return;
    this.#query = query;
    this.#match = undefined;
    this.invalidate();
  }

  #openSearch(): void {
    this.#search("");
    this.#field = new Input({ prompt: " /" });
    this.#field.onSubmit = () => {
      this.#field = undefined;
    };
    this.#field.onEscape = () => {
      this.#field = undefined;
      this.#search("");
    };
  }
}
