import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatch, structuredPatch } from "diff";
import { countLineFeeds } from "../truncate.ts";
import type { EditToolDetails } from "./definitions.ts";

const CONTEXT_LINES = 4;
/** The search for a shortest diff is quadratic in the lines that differ. Beyond this many, it is given up. */
const MAX_EDIT_LENGTH = 3000;
const BLOCK = 4096;

/** How many characters the texts share. `cut` takes the characters from one count to another, from either end. */
function sharedLength(one: string, other: string, cut: (text: string, from: number, to: number) => string): number {
  const most = Math.min(one.length, other.length);
  let length = 0;
  for (const step of [BLOCK, 1]) {
    while (length + step <= most && cut(one, length, length + step) === cut(other, length, length + step))
      length += step;
  }
  return length;
}

/** The diff library makes a string of every line, so it gets only those that differ and `context` on either side. */
function trimShared(before: string, after: string, context: number): { start: number; tail: number } {
  let start = sharedLength(before, after, (text, from, to) => text.slice(from, to));
  const fromEnd = (text: string, from: number, to: number): string => text.slice(text.length - to, text.length - from);
  let end = before.length - sharedLength(before.slice(start), after.slice(start), fromEnd);
  for (let line = 0; line <= context; line++) {
    start = start > 0 ? before.lastIndexOf("\n", start - 1) : -1;
    end = before.indexOf("\n", end) + 1 || before.length;
  }
  return { start: start + 1, tail: before.length - end };
}

function compare(path: string, before: string, after: string, context: number): StructuredPatch {
  const { start, tail } = trimShared(before, after, context);
  const middle = (text: string): string => text.slice(start, text.length - tail);
  const patch = compareAllLines(path, middle(before), middle(after), context);
  const skipped = countLineFeeds(before.slice(0, start));
  const hunks = patch.hunks.map((hunk) => ({
    ...hunk,
    oldStart: hunk.oldStart + skipped,
    newStart: hunk.newStart + skipped,
  }));
  return { ...patch, hunks };
}

function compareAllLines(path: string, before: string, after: string, context: number): StructuredPatch {
  const between = (from: string, to: string): StructuredPatch =>
    structuredPatch(path, path, from, to, undefined, undefined, { context });
  const shortest = structuredPatch(path, path, before, after, undefined, undefined, {
    context,
    maxEditLength: MAX_EDIT_LENGTH,
  });
  if (shortest) return shortest;
  const [removed] = between(before, "").hunks;
  const [added] = between("", after).hunks;
  const lines = [...(removed?.lines ?? []), ...(added?.lines ?? [])];
  const hunk = { oldStart: 1, oldLines: removed?.oldLines ?? 0, newStart: 1, newLines: added?.newLines ?? 0, lines };
  return { ...between("", ""), hunks: [hunk] };
}

/** Each row is a sign, a line number and the text. Added lines have their new number, and the rest their old one. */
function numberLines({ hunks }: StructuredPatch, before: string, after: string): Omit<EditToolDetails, "patch"> {
  const oldFeeds = countLineFeeds(before);
  const oldTotal = oldFeeds + (before.endsWith("\n") ? 0 : 1);
  const width = String(Math.max(oldFeeds, countLineFeeds(after)) + 1).length;
  const gap = `${" ".repeat(width + 2)}...`;
  const rows: string[] = [];
  let firstChangedLine: number | undefined;
  let oldLine = 1;
  for (const hunk of hunks) {
    if (hunk.oldStart > oldLine) rows.push(gap);
    oldLine = hunk.oldStart;
    let newLine = hunk.newStart;
    for (const line of hunk.lines) {
      const sign = line[0];
      if (sign === "\\") continue;
      if (sign !== " ") firstChangedLine ??= newLine;
      rows.push(
        `${sign}${String(sign === "+" ? newLine : oldLine).padStart(width)} ${line.slice(1).replace(/^\ufeff|\r$/g, "")}`,
      );
      if (sign !== "+") oldLine++;
      if (sign !== "-") newLine++;
    }
  }
  if (hunks.length > 0 && before !== "" && oldLine <= oldTotal) rows.push(gap);
  return { diff: rows.join("\n"), firstChangedLine };
}

export function generateDiffString(
  before: string,
  after: string,
  context: number = CONTEXT_LINES,
): Omit<EditToolDetails, "patch"> {
  return numberLines(compare("", before, after, context), before, after);
}

export function generateUnifiedPatch(
  path: string,
  before: string,
  after: string,
  context: number = CONTEXT_LINES,
): string {
  return formatPatch(compare(path, before, after, context), FILE_HEADERS_ONLY);
}

export function describeChange(path: string, before: string, after: string): EditToolDetails {
  const patch = compare(path, before, after, CONTEXT_LINES);
  return { ...numberLines(patch, before, after), patch: formatPatch(patch, FILE_HEADERS_ONLY) };
}
