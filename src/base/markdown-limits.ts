import { runInNewContext } from "node:vm";
import { Lexer } from "marked";

const MAX_LENGTH = 200_000;
/** A text this short parses quickly whatever it holds. */
export const HARMLESS_LENGTH = 2_000;
const TIME_LIMIT_MS = 1_000;

/**
 * Whether a text can be shown as Markdown. marked takes quadratic time on some input, such as a paragraph of
 * unmatched asterisks, so a longer text gets a trial run, under the only time limit that stops synchronous code.
 */
export function isTractableMarkdown(text: string): boolean {
  if (text.length <= HARMLESS_LENGTH) return true;
  if (text.length > MAX_LENGTH) return false;
  try {
    runInNewContext("parse()", { parse: () => Lexer.lex(text) }, { timeout: TIME_LIMIT_MS });
    return true;
  } catch {
    return false;
  }
}
