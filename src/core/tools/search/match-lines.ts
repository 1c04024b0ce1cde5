import { createContext, Script } from "node:vm";
import { errorCode, errorMessage } from "../../../base/errors.ts";
import type { GrepToolInput } from "./definitions.ts";

const TIME_LIMIT_MS = 3000;
/** Tried on a whole file, these could miss a match by looking past its line, or take far longer than on each line. */
const NEEDS_SINGLE_LINES = /\[\^|\(\?[!<]|\\[sWDnpP]/;
const ESCAPE_OR_CLASS = /\\.|\[(?:\\.|[^\\\]])*\]/g;

/** Models write these out of habit, and JavaScript would silently read `[[:digit:]]` as something else. */
const POSIX_CLASSES: Record<string, string> = {
  "[:alnum:]": "0-9A-Za-z",
  "[:alpha:]": "A-Za-z",
  "[:blank:]": " \\t",
  "[:digit:]": "\\d",
  "[:lower:]": "a-z",
  "[:punct:]": "!-/:-@\\[-`{-~",
  "[:space:]": "\\s",
  "[:upper:]": "A-Z",
  "[:word:]": "\\w",
  "[:xdigit:]": "0-9A-Fa-f",
};

export interface LinePattern {
  inLine: RegExp;
  /** Matches every file that has a matching line. Most have none, and one search shows that far sooner. */
  inFile?: RegExp;
}

/** `\s` is too common to leave to the slow way, so it becomes a space that is not a line feed. */
function forWholeFiles({ source, flags }: RegExp): RegExp | undefined {
  const withSpaceAs = (space: string): string =>
    source.replace(ESCAPE_OR_CLASS, (part) => (part === "\\s" ? space : part));
  return NEEDS_SINGLE_LINES.test(withSpaceAs(" ")) ? undefined : new RegExp(withSpaceAs("[^\\S\\n]"), `${flags}m`);
}

export function compilePattern({ pattern, literal, ignoreCase }: GrepToolInput): LinePattern {
  const hasInlineFlag = !literal && pattern.startsWith("(?i)");
  const source = literal
    ? pattern.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
    : pattern.slice(hasInlineFlag ? 4 : 0).replace(/\\.|\[:\w+:\]/g, (part) => POSIX_CLASSES[part] ?? part);
  // Unicode mode rejects harmless escapes such as `\-`, so only a pattern that needs it gets it.
  const flags = `${ignoreCase || hasInlineFlag ? "i" : ""}${/\\[pPu]\{/.test(source) ? "u" : ""}`;
  try {
    const inLine = new RegExp(source, flags);
    return { inLine, inFile: forWholeFiles(inLine) };
  } catch (error) {
    throw new Error(`${errorMessage(error)}. Fix the pattern, or set literal to search for plain text.`);
  }
}

let timed: { script: Script; scope: { work?: () => unknown } } | undefined;

/** A pattern can backtrack for ever, and only the timeout of a script can interrupt that. */
export function withinTimeLimit<T>(work: () => T): T {
  timed ??= { script: new Script("work()"), scope: createContext({}) };
  timed.scope.work = work;
  try {
    return timed.script.runInContext(timed.scope, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (errorCode(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Error("The pattern takes too long to match. Simplify it, and avoid repeating a group that repeats.");
  } finally {
    timed.scope.work = undefined;
  }
}

export interface Hit {
  line: number;
  text: string;
  /** False for a line that is only context. */
  isMatch: boolean;
}

/** The first `limit` matching lines, each with `context` lines on either side. */
export function matchLines(text: string, { inLine, inFile }: LinePattern, context: number, limit: number): Hit[] {
  if (inFile && !inFile.test(text)) return [];
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const hits: Hit[] = [];
  let matches = 0;
  let contextEnd = 0;
  for (const [index, line] of lines.entries()) {
    const isMatch = inLine.test(line);
    if (isMatch) {
      if (++matches > limit) break;
      for (let before = Math.max(index - context, hits.at(-1)?.line ?? 0); before < index; before++) {
        hits.push({ line: before + 1, text: lines[before] ?? "", isMatch: false });
      }
      contextEnd = index + 1 + context;
    }
    if (index < contextEnd) hits.push({ line: index + 1, text: line, isMatch });
  }
  return hits;
}
