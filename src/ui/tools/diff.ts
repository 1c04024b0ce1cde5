import { diffWordsWithSpace } from "diff";
import { plainText } from "../../base/plain-text.ts";
import { theme } from "../theme/active.ts";

/** The sign and the line number, as the edit tool writes them. */
const GUTTER = /^[+-](?:\s*\d+ )?/;
/** Lines that differ in more words than this were rewritten, and marking the words would not help. */
const MAX_CHANGED_WORDS = 12;

function markChangedWords(removed: string, added: string): [string, string] {
  const [oldGutter = "", newGutter = ""] = [removed, added].map((line) => GUTTER.exec(line)?.[0]);
  const changes = diffWordsWithSpace(removed.slice(oldGutter.length), added.slice(newGutter.length), {
    maxEditLength: MAX_CHANGED_WORDS,
  });
  if (!changes?.some((change) => !change.added && !change.removed && /\w/.test(change.value))) return [removed, added];
  const side = (own: "removed" | "added", other: "removed" | "added"): string =>
    changes
      .filter((change) => !change[other])
      .map((change) => (change[own] ? theme.inverse(change.value) : change.value))
      .join("");
  return [oldGutter + side("removed", "added"), newGutter + side("added", "removed")];
}

/** Marks words wherever a run of removed lines is followed by as many added ones. */
function markReplacements(lines: string[]): void {
  const endOfRun = (start: number, sign: string): number => {
    let end = start;
    while (lines[end]?.startsWith(sign)) end++;
    return end;
  };
  for (let start = 0; start < lines.length; ) {
    const middle = endOfRun(start, "-");
    const end = endOfRun(middle, "+");
    const count = middle - start === end - middle ? middle - start : 0;
    for (let line = start; line < start + count; line++) {
      [lines[line], lines[line + count]] = markChangedWords(lines[line] ?? "", lines[line + count] ?? "");
    }
    start = Math.max(end, start + 1);
  }
}

function diffLineColor(line: string): "toolDiffAdded" | "toolDiffRemoved" | "toolDiffContext" {
  if (line.startsWith("+")) return "toolDiffAdded";
  return line.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext";
}

/** Colours a diff, numbered or unified. */
export function renderDiff(diff: string): string {
  const lines = plainText(diff).replaceAll("\t", "   ").split("\n");
  markReplacements(lines);
  return lines.map((line) => theme.fg(diffLineColor(line), line)).join("\n");
}
