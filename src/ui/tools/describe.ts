import { isJsonObject } from "../../base/jsonc.ts";
import { shortenPath } from "../../base/paths.ts";
import { withVisibleEscapes } from "../../base/visible-escapes.ts";

/** A tool call in words, for the terminal, the tree and the exported page. The parts are not yet made plain. */
export interface CallSummary {
  title: string;
  subject: string;
  qualifier: string;
}

/** Arguments come from the model and may be unfinished, so any of them can be missing or of the wrong type. */
export function argument(args: unknown, name: string): string {
  const value = isJsonObject(args) ? args[name] : undefined;
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** `:10-29` for a read of twenty lines from line 10, and nothing for a whole file. */
export function formatReadLineRange(offset: unknown, limit: unknown): string {
  const [first, count] = [offset, limit].map((value) => (Number.isFinite(Number(value)) ? Number(value) : 0));
  if (count) return `:${first || 1}-${(first || 1) + count - 1}`;
  return first ? `:${first}` : "";
}

function describeArguments(args: unknown): string {
  if (!isJsonObject(args)) return "";
  return Object.entries(args)
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(" ");
}

export function describeCall(title: string, args: unknown): CallSummary {
  const path = shortenPath(argument(args, "path"));
  switch (title) {
    case "bash": {
      const timeout = argument(args, "timeout");
      return {
        title: "$",
        subject: withVisibleEscapes(argument(args, "command")),
        qualifier: timeout && `(up to ${timeout}s)`,
      };
    }
    case "read": {
      const range = formatReadLineRange(argument(args, "offset"), argument(args, "limit"));
      return { title, subject: path + range, qualifier: "" };
    }
    case "write":
    case "edit":
    case "ls":
      return { title, subject: path || (title === "ls" ? "." : ""), qualifier: "" };
    case "grep":
    case "find": {
      const glob = argument(args, "glob");
      return { title, subject: argument(args, "pattern"), qualifier: `in ${path || "."}${glob && ` (${glob})`}` };
    }
    default:
      return { title, subject: "", qualifier: describeArguments(args) };
  }
}

export function describeCallInLine(name: string, args: unknown): string {
  return Object.values(describeCall(name, args)).filter(Boolean).join(" ");
}
