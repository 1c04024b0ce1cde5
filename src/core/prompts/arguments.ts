export interface Argument {
  value: string;
  /** Where it stands in the typed text, quotes included. */
  start: number;
  end: number;
}

/** The index of the quote that closes the one at `start`, or -1. */
function closingQuote(text: string, start: number): number {
  const quote = text.charAt(start);
  let at = text.indexOf(quote, start + 1);
  while (at !== -1 && text[at - 1] === "\\") at = text.indexOf(quote, at + 1);
  return at;
}

/** Splits at white space. A quote counts only at the start of an argument, and only if it is closed. */
export function splitArguments(text: string): Argument[] {
  const found: Argument[] = [];
  const nextWord = /\S/g;
  const restOfWord = /\S*/y;
  for (let match = nextWord.exec(text); match; match = nextWord.exec(text)) {
    const { index: start, 0: first } = match;
    const close = first === '"' || first === "'" ? closingQuote(text, start) : -1;
    const quoted = close === -1 ? "" : text.slice(start + 1, close).replaceAll(`\\${first}`, first);
    restOfWord.lastIndex = close === -1 ? start : close + 1;
    const value = quoted + (restOfWord.exec(text)?.[0] ?? "");
    nextWord.lastIndex = restOfWord.lastIndex;
    found.push({ value, start, end: restOfWord.lastIndex });
  }
  return found;
}

export function parseCommandArgs(text: string): string[] {
  return splitArguments(text).map(({ value }) => value);
}
