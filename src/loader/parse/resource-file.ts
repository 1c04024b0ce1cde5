import { statSync } from "node:fs";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { errorMessage } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { JsonSyntaxError } from "../../base/jsonc.ts";

const MAX_RESOURCE_BYTES = 10 * 1024 * 1024;

/** A fault at a known line of a resource's file. */
export class ResourceError extends Error {
  readonly line: number;
  readonly hint: string | undefined;

  constructor(message: string, line: number, hint?: string) {
    super(message);
    this.line = line;
    this.hint = hint;
  }
}

/** Refuses a device or a pipe, which a link in a repository could name and which would never end. */
export function readResourceText(path: string): string {
  const stats = statSync(path);
  if (!stats.isFile()) throw new ResourceError("it is not a regular file", 1);
  if (stats.size > MAX_RESOURCE_BYTES) throw new ResourceError("the file is larger than 10 MB", 1);
  const text = readText(path);
  if (text.includes("\0")) throw new ResourceError("it is not UTF-8 text", 1, "save the file as UTF-8");
  return text;
}

/** A repository could make a Markdown file a link to a key, which would then be sent to the model with no question. */
export function refuseLinkToOtherText(target: string): void {
  if (/\.(md|mdc|markdown)$|[/\\]\.\w+rules$/i.test(target)) return;
  const message = `not read, because it is a link to ${target}, which is not Markdown`;
  throw new ResourceError(message, 1, "if those are instructions, give that file the suffix .md");
}

/** What reading or parsing `path` threw, as a warning. */
export function faultIn(path: string, error: unknown): Diagnostic {
  if (error instanceof JsonSyntaxError) {
    return { type: "warning", message: `invalid JSON: ${error.reason}`, path, line: error.line, column: error.column };
  }
  const place = error instanceof ResourceError ? { line: error.line, hint: error.hint } : {};
  return { type: "warning", message: errorMessage(error), path, ...place };
}
