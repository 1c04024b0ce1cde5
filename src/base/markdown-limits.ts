import { createContext, Script } from "node:vm";
import { Lexer, type TokensList } from "marked";

/*
 * marked takes quadratic time on some input, such as a paragraph of unmatched asterisks. So a text that is long enough
 * for that to matter is parsed under the only time limit that stops synchronous code.
 */

export const MAX_MARKDOWN_LENGTH = 200_000;
/** A paragraph this short parses quickly whatever it holds, and so do ten of them. */
export const HARMLESS_LENGTH = 2_000;
const TIME_LIMIT_MS = 1_000;

let timed: { script: Script; context: object } | undefined;

function isHarmless(text: string): boolean {
  return text.length <= 10 * HARMLESS_LENGTH && text.split("\n\n").every(({ length }) => length <= HARMLESS_LENGTH);
}

/** Undefined for a text that is too long, too slow to parse, or nested so deeply that the stack overflows. */
export function lexMarkdown(text: string): TokensList | undefined {
  if (text.length > MAX_MARKDOWN_LENGTH) return undefined;
  const lex = (): TokensList => Lexer.lex(text);
  try {
    if (isHarmless(text)) return lex();
    timed ??= { script: new Script("lex()"), context: createContext() };
    return timed.script.runInContext(Object.assign(timed.context, { lex }), { timeout: TIME_LIMIT_MS });
  } catch {
    return undefined;
  }
}

/** A trial run, for a renderer that does its own parsing. */
export function isTractableMarkdown(text: string): boolean {
  return isHarmless(text) || lexMarkdown(text) !== undefined;
}
