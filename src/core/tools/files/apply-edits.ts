import { positionAt } from "../../../base/diagnostics.ts";
import type { Edit } from "./definitions.ts";

/** A way to compare texts: some characters are skipped, and others are read as a stand-in of the same length. */
interface Comparison {
  skipped: RegExp;
  simplify(text: string): string;
}

const EXACT: Comparison = { skipped: /^\ufeff|\r(?=\n)/g, simplify: (text) => text };

/** Forgives what a model cannot see or tends to retype: trailing blanks, curly quotes, dashes and odd spaces. */
const LENIENT: Comparison = {
  skipped: /^\ufeff|(?<![ \t\r])[ \t\r]+(?=\n)/g,
  simplify: (text) =>
    text
      .replace(/[\u2018-\u201b]/g, "'")
      .replace(/[\u201c-\u201f]/g, '"')
      .replace(/[\u2010-\u2015\u2212]/g, "-")
      .replace(/[\u00a0\u2002-\u200a\u202f\u205f\u3000]/g, " "),
};

interface Passage {
  start: number;
  end: number;
}

function fold(text: string, { skipped, simplify }: Comparison): string {
  return simplify(text.replace(skipped, ""));
}

/** Where an offset into the folded text lies in the original. A byte-order mark is never part of a passage. */
function unfoldOffset(original: string, offset: number, { skipped }: Comparison): number {
  let position = offset;
  for (const { index, 0: gap } of original.matchAll(skipped)) {
    if (index >= position && gap !== "\ufeff") break;
    position += gap.length;
  }
  return position;
}

/** Finds up to two places, which is enough to tell none from one from many. Exact matches hide lenient ones. */
function createFinder(content: string): (text: string) => Passage[] {
  const folded = new Map<Comparison, string>();
  return (text) => {
    for (const comparison of [EXACT, LENIENT]) {
      const haystack = folded.get(comparison) ?? fold(content, comparison);
      folded.set(comparison, haystack);
      const needle = fold(text, comparison);
      const first = needle ? haystack.indexOf(needle) : -1;
      if (first === -1) continue;
      return [first, haystack.indexOf(needle, first + 1)]
        .filter((at) => at !== -1)
        .map((at) => ({
          start: unfoldOffset(content, at, comparison),
          end: unfoldOffset(content, at + needle.length, comparison),
        }));
    }
    return [];
  };
}

function lineEndingAt(content: string, offset: number): string {
  const next = content.indexOf("\n", offset);
  return content[(next === -1 ? content.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

/** Makes every edit or throws. Text outside the passages keeps its exact characters, line endings included. */
export function applyEdits(content: string, edits: Edit[], path: string): string {
  const refusal = (problem: string): Error => new Error(`${problem} Nothing was changed in ${path}.`);
  if (edits.length === 0) throw refusal("The list of edits is empty.");
  const find = createFinder(content);
  const passages = edits.map(({ oldText, newText }, index) => {
    const name = `edits[${index}].oldText`;
    if (!oldText) throw refusal(`${name} is empty. To insert text, quote what stands next to it.`);
    const found = find(oldText);
    // A model writes an accented letter as one character, even where the file has a letter and a mark.
    const [passage, another] = found.length > 0 ? found : find(oldText.normalize("NFD"));
    if (!passage) throw refusal(`${name} was not found. Read the file again and copy the text with its indentation.`);
    if (!another) return { ...passage, newText, name };
    const lines = [passage, another].map(({ start }) => positionAt(content, start).line);
    throw refusal(
      `${name} occurs more than once, first on lines ${lines.join(" and ")}. Quote more of what surrounds it.`,
    );
  });

  let edited = "";
  let previous = { end: 0, name: "" };
  for (const passage of passages.sort((a, b) => a.start - b.start)) {
    if (passage.start < previous.end)
      throw refusal(`${previous.name} and ${passage.name} overlap. Join them into one edit.`);
    edited += content.slice(previous.end, passage.start);
    edited += fold(passage.newText, EXACT).replaceAll("\n", lineEndingAt(content, passage.start));
    previous = passage;
  }
  edited += content.slice(previous.end);
  if (edited === content) throw refusal("The new text is the same as the old.");
  return edited;
}
