import { type Diagnostic, positionAt } from "../../base/diagnostics.ts";
import { errorMessage, PierError } from "../../base/errors.ts";
import { readTextIfPresent } from "../../base/files.ts";
import { isSourceFault, type Position, withoutImportNames } from "./compiled.ts";
import { isDependencyOf } from "./resolve.ts";
import { trackedFrames } from "./stack-traces.ts";

const CONTEXT_LINES = 2;
const FRAME_WIDTH = 110;

/** The lines around a position, with a caret under it. A minified line is cut to the part that matters. */
export function codeFrame(source: string, { line, column }: Position): string {
  const first = Math.max(1, line - CONTEXT_LINES);
  const lines = source.split(/\r?\n/).slice(first - 1, line + CONTEXT_LINES);
  const left = column > FRAME_WIDTH ? column - FRAME_WIDTH / 2 : 0;
  const gutter = String(first + lines.length - 1).length;
  return lines
    .flatMap((text, index) => {
      const shown = text.slice(left, left + FRAME_WIDTH).replaceAll("\t", " ");
      const row = `${String(first + index).padStart(gutter)} | ${shown}`.trimEnd();
      if (first + index !== line) return `  ${row}`;
      return [`> ${row}`, `  ${" ".repeat(gutter)} | ${"^".padStart(column - left)}`];
    })
    .join("\n");
}

/** Where a specifier is written, preferring an import to a mere mention. */
export function findSpecifier(source: string, specifier: string): Position | undefined {
  const quoted = `["'\`]${specifier.replace(/[^\w]/g, "\\$&")}["'\`]`;
  const match = new RegExp(String.raw`(?<=\b(?:from|import|require)\s*\(?\s*)${quoted}`).exec(source);
  const offset = match?.index ?? source.search(quoted);
  return offset < 0 ? undefined : positionAt(source, offset);
}

function placeOf(error: unknown, entry: string): { path: string; position?: Position; specifier?: string } {
  if (isSourceFault(error)) return error.source;
  const frames = error instanceof Error ? trackedFrames(error) : [];
  const frame = frames.find(({ path }) => !isDependencyOf(entry, path)) ?? frames[0];
  return frame ? { path: frame.path, position: { line: frame.line, column: frame.column } } : { path: entry };
}

/** Explains why the extension at `entry` did not compile or load, at the original file and line. */
export function diagnose(error: unknown, entry: string): Diagnostic {
  const { path, specifier, position: known } = placeOf(error, entry);
  const source = known || specifier ? (readTextIfPresent(path) ?? "") : "";
  const position = known ?? (specifier ? findSpecifier(source, specifier) : undefined);
  return {
    type: "error",
    message: withoutImportNames(errorMessage(error)),
    path,
    ...(position && { ...position, frame: codeFrame(source, position) }),
    ...(error instanceof PierError && { hint: error.hint }),
  };
}
