import { errorMessage, PierError } from "./errors.ts";
import { plainText } from "./plain-text.ts";
import { redactUrls } from "./redact.ts";

/** A problem that is reported rather than thrown, so that the rest can go on. */
export interface Diagnostic {
  type: "error" | "warning";
  message: string;
  path?: string;
  /** Counted from 1, as is `column`. */
  line?: number;
  column?: number;
  /** The source lines around the fault. */
  frame?: string;
  /** The next step, usually a command. */
  hint?: string;
}

/** A thrown error, to be reported instead. */
export function toDiagnostic(error: unknown): Diagnostic {
  const notes = error instanceof PierError ? { frame: error.detail, hint: error.hint } : {};
  return { type: "error", message: errorMessage(error), ...notes };
}

/** `path:line:column`, as far as they are known. */
export function formatLocation({ path, line, column }: Pick<Diagnostic, "path" | "line" | "column">): string {
  return path ? [path, line, line && column].filter(Boolean).join(":") : "";
}

export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { type, message, frame, hint } = diagnostic;
  const heading = [type, formatLocation(diagnostic), message].filter(Boolean).join(": ");
  const notes = [...(frame?.split("\n") ?? []), ...(hint ? [`hint: ${hint}`] : [])];
  return plainText(redactUrls([heading, ...notes.map((line) => `  ${line}`)].join("\n")));
}

/** The line and column of an offset into `text`. */
export function positionAt(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
