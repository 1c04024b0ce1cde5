import { type Diagnostic, formatDiagnostic } from "../base/diagnostics.ts";
import { plainLine, plainText } from "../base/plain-text.ts";
import { showsColour, writeOut } from "./stdio.ts";

const STYLE_CODES = { bold: [1, 22], dim: [2, 22], red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39] };
export type Style = keyof typeof STYLE_CODES;

/** A piece of a line. Its text is cleaned before it is styled, so it may come from anywhere. */
export type Span = string | { text: string; style: Style };

export function styled(style: Style, text: string): Span {
  return { text, style };
}

function textOf(span: Span): string {
  return typeof span === "string" ? span : span.text;
}

function formatLine(fd: 1 | 2, spans: Span[]): string {
  const pieces = spans.map((span) => {
    const text = plainText(textOf(span));
    if (typeof span === "string" || !showsColour(fd)) return text;
    const [on, off] = STYLE_CODES[span.style];
    return `\x1b[${on}m${text}\x1b[${off}m`;
  });
  return `${pieces.join("")}\n`;
}

/** One line of a command's result, on stdout. */
export function print(...spans: Span[]): void {
  writeOut(formatLine(1, spans));
}

/** One line about the work rather than its result, on stderr. */
export function note(...spans: Span[]): void {
  process.stderr.write(formatLine(2, spans));
}

export function printJson(value: unknown): void {
  writeOut(`${JSON.stringify(value, null, 2)}\n`);
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    const text = formatDiagnostic(diagnostic);
    note(styled(diagnostic.type === "error" ? "red" : "yellow", diagnostic.type), text.slice(diagnostic.type.length));
  }
}

/** Aligned columns under a dim heading. */
export function printTable(heading: string[], rows: Span[][]): void {
  const table = [heading.map((title) => styled("dim", title)), ...rows].map((row) =>
    row.map((cell) => (typeof cell === "string" ? plainLine(cell) : styled(cell.style, plainLine(cell.text)))),
  );
  const widths = heading.map((_, column) => Math.max(...table.map((row) => textOf(row[column] ?? "").length)));
  for (const row of table) {
    const gapAfter = (cell: Span, column: number): string =>
      column === row.length - 1 ? "" : " ".repeat((widths[column] ?? 0) - textOf(cell).length + 2);
    print(...row.flatMap((cell, column) => [cell, gapAfter(cell, column)]));
  }
}

/** Whether a person is there to answer. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks for one line on the terminal. Ctrl+C and Ctrl+D answer with an empty one. */
export async function ask(question: string): Promise<string> {
  const { createInterface } = await import("node:readline");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise<string>((answer) => {
    lines.once("close", () => answer(""));
    lines.question(`${plainText(question)} `, (line) => answer(line.trim()));
  }).finally(() => lines.close());
}

/** A question whose default answer is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}
