import type { ProjectNote } from "./project-notes.ts";

const MAX_RESULTS = 10;

function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** Notes with more of the query's words, and rarer ones, come first; then newer ones. No query gives the newest. */
function rankNotes(notes: ProjectNote[], query: string): ProjectNote[] {
  const words = new Set(fold(query).match(/[\p{L}\p{N}]+/gu));
  const ranked = notes.toReversed().map((note) => ({ note, text: fold(note.text), score: 0 }));
  for (const word of words) {
    // Matching inside words serves plurals, identifiers and scripts that have no spaces.
    const holders = ranked.filter(({ text }) => text.includes(word));
    for (const holder of holders) holder.score += Math.log(1 + notes.length / holders.length);
  }
  return ranked
    .filter(({ score }) => score > 0 || !query.trim())
    .sort((a, b) => b.score - a.score)
    .map(({ note }) => note);
}

export function describeSearch(notes: ProjectNote[], query: string): string {
  const found = rankNotes(notes, query);
  if (found.length === 0)
    return notes.length > 0 ? `None of the ${notes.length} project notes matches.` : "This project has no notes yet.";
  const lines = found
    .slice(0, MAX_RESULTS)
    .map(({ id, date, author, text }) => `[${id}, ${date}, by the ${author}] ${text}`);
  const rest = found.length - lines.length;
  return [...lines, ...(rest > 0 ? [`${rest} more: search with other words.`] : [])].join("\n");
}
