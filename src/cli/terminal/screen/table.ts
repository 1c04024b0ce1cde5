import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plainLine } from "../../../base/plain-text.ts";
import { theme } from "../../../ui/theme/active.ts";
import { addToChat, type Screen } from "./screen.ts";

/** A row without a value is left out. */
export type TableRow = [label: string, value: string | undefined];

/** Labels in a column of their own, and values that wrap beside it. It is laid out again when its rows change. */
export function createTable(getRows: () => TableRow[], title?: string): Component {
  let cache: { width: number; rows: TableRow[]; lines: string[] } | undefined;

  function layOut(rows: TableRow[], width: number): string[] {
    const cells = rows.flatMap(([label, value]) => (value ? { label: plainLine(label), value: plainLine(value) } : []));
    if (cells.length === 0) return [];
    const column = Math.min(width >> 1, Math.max(...cells.map(({ label }) => visibleWidth(label))) + 2);
    const lines = cells.flatMap(({ label, value }) =>
      wrapTextWithAnsi(value, Math.max(1, width - column - 2)).map(
        (line, index) =>
          ` ${theme.fg("dim", truncateToWidth(index ? "" : label, column, "…", true))}${theme.fg("muted", line)}`,
      ),
    );
    const heading = title ? [` ${theme.bold(theme.fg("accent", title))}`] : [];
    return ["", ...heading, ...lines].map((line) => truncateToWidth(line, width, ""));
  }

  return {
    invalidate() {
      cache = undefined;
    },
    render(width) {
      const rows = getRows();
      if (cache?.width !== width || cache.rows !== rows) cache = { width, rows, lines: layOut(rows, width) };
      return cache.lines;
    },
  };
}

export function showTable(screen: Screen, title: string, rows: TableRow[]): void {
  addToChat(
    screen,
    createTable(() => rows, title),
  );
}
