import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Component, parseKey, truncateToWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { type Call, report } from "./call.ts";
import { detailSections, summaryLine, type Unfolded } from "./format.ts";

export interface ViewerOptions {
  calls: readonly Call[];
  unfolded: Unfolded;
  theme: ExtensionContext["ui"]["theme"];
  height(): number;
  close(): void;
}

/** The heading and the line of hints. */
const FRAME_ROWS = 2;

/** One call at a time, filling the screen. */
export function createViewer({ calls, unfolded, theme, height, close }: ViewerOptions): Component {
  let index = calls.length - 1;
  let top = 0;
  let layout: { key: string; rows: string[]; headings: number[] } = { key: "", rows: [], headings: [] };
  const pageSize = (): number => Math.max(1, height() - FRAME_ROWS);

  function layOut(call: Call, width: number): void {
    const key = JSON.stringify([index, width, unfolded, call.status, call.endedAt]);
    if (key === layout.key) return;
    layout = { key, rows: [], headings: [] };
    for (const { title, lines } of detailSections(report(call), unfolded)) {
      layout.headings.push(layout.rows.length);
      const wrapped = lines.flatMap((line) => wrapTextWithAnsi(line, width));
      layout.rows = layout.rows.concat(theme.fg("accent", `── ${title}`), wrapped, "");
    }
  }

  function show(wanted: number): void {
    index = Math.max(0, Math.min(wanted, calls.length - 1));
    top = 0;
  }

  const actions: [keys: string[], act: () => unknown][] = [
    [["escape", "q", "ctrl+c"], close],
    [["left", "h"], () => show(index - 1)],
    [["right", "l"], () => show(index + 1)],
    [["up", "k"], () => top--],
    [["down", "j"], () => top++],
    [["pageUp"], () => (top -= pageSize())],
    [["pageDown", "space"], () => (top += pageSize())],
    [["home", "g"], () => (top = 0)],
    [["end", "G", "shift+g"], () => (top = layout.rows.length)],
    [["tab"], () => (top = layout.headings.find((row) => row > top) ?? 0)],
    [["t"], () => (unfolded.tools = !unfolded.tools)],
    [["s"], () => (unfolded.strings = !unfolded.strings)],
  ];

  const viewer = {
    capturesViewportInput: true,
    invalidate(): void {
      layout.key = "";
    },
    handleInput(data: string): void {
      actions.find(([keys]) => keys.includes(parseKey(data) ?? data))?.[1]();
    },
    render(width: number): string[] {
      const call = calls[index];
      if (!call) return [];
      layOut(call, width);
      top = Math.max(0, Math.min(top, layout.rows.length - pageSize()));
      const toggles = Object.entries(unfolded).map(
        ([name, isOpen]) => `${name[0]} ${isOpen ? "fold" : "unfold"} ${name}`,
      );
      return [
        theme.bold(`${index + 1}/${calls.length}  ${summaryLine(call)}`),
        ...Array.from({ length: pageSize() }, (_, row) => layout.rows[top + row] ?? ""),
        theme.fg("dim", ["←→ call", "↑↓ tab scroll", ...toggles, "q close"].join(" · ")),
      ].map((row) => truncateToWidth(row, width, "…", true));
    },
  };
  return viewer;
}
