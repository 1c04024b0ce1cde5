import { plainText } from "./plain-text.ts";
import { redactUrls } from "./redact.ts";

export interface PierErrorOptions {
  /** What happened and what state things are in now. May span lines. */
  detail?: string;
  /** The next step, usually a command. */
  hint?: string;
  cause?: unknown;
}

/** A failure that a user can cause and fix. It prints without a stack trace. */
export class PierError extends Error {
  override readonly name = "PierError";
  readonly code: string;
  readonly detail: string | undefined;
  readonly hint: string | undefined;

  constructor(code: string, message: string, { detail, hint, cause }: PierErrorOptions = {}) {
    super(redactUrls(message), { cause });
    this.code = code;
    this.detail = detail && redactUrls(detail);
    this.hint = hint && redactUrls(hint);
  }
}

/** The error for a member of Pi's API that Pier lacks. */
export function unsupported(member: string, hint = "docs/extension-api.md lists what Pier supports"): PierError {
  return new PierError("UNSUPPORTED_API", `${member} is not supported by Pier`, { hint });
}

export function errorMessage(error: unknown): string {
  return redactUrls(error instanceof Error ? error.message : String(error));
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

const SYSTEM_HINTS: Record<string, string> = {
  ENOSPC: "the disk is full: free some space (`pi prune` may help) and try again",
  EDQUOT: "your disk quota is used up: free some space (`pi prune` may help) and try again",
  EROFS: "the file system is read-only: make it writable, or choose another folder with --agent-dir",
  EACCES: "you lack permission for that path: fix its owner or mode and try again",
  EPERM: "you lack permission for that path: fix its owner or mode and try again",
  ENOENT: "check that the path exists",
  ELOOP: "a symbolic link in that path leads back to itself: remove it",
  EISDIR: "that path is a folder: name a file",
  ENOTDIR: "a part of that path is a file, where a folder is needed",
};

/** An error as the terminal shows it. Only a fault in Pier itself keeps its stack trace. */
export function formatError(error: unknown): string {
  const code = errorCode(error);
  if (!(error instanceof PierError)) {
    const hint = code && SYSTEM_HINTS[code];
    if (code && hint) return formatError(new PierError(code, errorMessage(error).replace(`${code}: `, ""), { hint }));
    return plainText(`error: ${redactUrls((error instanceof Error && error.stack) || String(error))}`);
  }
  const notes = [...(error.detail?.split("\n") ?? []), ...(error.hint ? [`hint: ${error.hint}`] : [])];
  return plainText([`error: ${error.message} (${code})`, ...notes.map((line) => `  ${line}`)].join("\n"));
}
