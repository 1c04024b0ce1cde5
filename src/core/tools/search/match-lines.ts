import { createContext, Script } from "node:vm";
import { errorCode, errorMessage } from "../../../base/errors.ts";
import type { GrepToolInput } from "./definitions.ts";

const TIME_LIMIT_MS = 3000;
const MAY_SPAN_LINES = /\[\^|\(\?[!<]|\\[sWDnpP]/;

export function compilePattern({ pattern, literal, ignoreCase }: GrepToolInput): RegExp {
  const hasInlineFlag = !literal && pattern.startsWith("(?i)");
  const source = literal ? pattern.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&") : pattern.slice(hasInlineFlag ? 4 : 0);
  // Unicode mode rejects harmless escapes such as `\-`, so only a pattern that needs it gets it.
  const flags = `${ignoreCase || hasInlineFlag ? "i" : ""}${/\\[pPu]\{/.test(source) ? "u" : ""}`;
  try {
    return new RegExp(source, flags);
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
export function matchLines(text: string, pattern: RegExp, context: number, limit: number): Hit[] {
  // Most files have no match, and one search of the whole text shows that far sooner.
  if (!MAY_SPAN_LINES.test(pattern.source) && !new RegExp(pattern, `${pattern.flags}m`).test(text)) return [];
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const hits: Hit[] = [];
  let matches = 0;
  let contextEnd = 0;
  for (const [index, line] of lines.entries()) {
    const isMatch = pattern.test(line);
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
