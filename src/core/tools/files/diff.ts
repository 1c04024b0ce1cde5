import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatch, structuredPatch } from "diff";
import type { EditToolDetails } from "./definitions.ts";

const CONTEXT_LINES = 4;
/** The search for a shortest diff is quadratic in the lines that differ. Beyond this many, it is given up. */
const MAX_EDIT_LENGTH = 3000;

function compare(path: string, before: string, after: string, context: number): StructuredPatch {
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
  const oldTotal = before.replace(/\n$/, "").split("\n").length;
  const width = String(Math.max(before.split("\n").length, after.split("\n").length)).length;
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
