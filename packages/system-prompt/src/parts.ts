import { homedir } from "node:os";
import { sep } from "node:path";
import type { Trace } from "./trace.ts";

/** Consecutive lines of the final prompt that have one origin. */
export interface Part {
  name: string;
  source: string;
  text: string;
  tokens: number;
}

interface Origin {
  name: string;
  sources: string[];
}

interface Line {
  text: string;
  origin: Origin;
}

const MAX_NAMED_SOURCES = 3;

/** Follows lines through one change, as `git blame` does: a line that was not there before is the author's. */
function blame(before: Line[], after: string, author: Origin): Line[] {
  const known = new Map<string, Origin[]>();
  for (const { text, origin } of before.toReversed()) {
    const origins = known.get(text) ?? [];
    origins.push(origin);
    known.set(text, origins);
  }
  let origin = author;
  return after.split("\n").map((text) => {
    // A blank line belongs with what precedes it.
    if (text.trim()) origin = known.get(text)?.pop() ?? author;
    return { text, origin };
  });
}

/** Files and extensions wrote this text, so it must not drive the terminal. What the model gets stays visible. */
function printable(text: string): string {
  return text.replace(/\r$/gm, "").replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");
}

function describeSources(sources: string[], cwd: string): string {
  const shorten = (path: string): string => {
    // An installed package is known by its name, not by its place in the store.
    const inPackage = path.split(`${sep}node_modules${sep}`).slice(1).at(-1);
    if (inPackage) return inPackage;
    if (path.startsWith(cwd + sep)) return path.slice(cwd.length + 1);
    return path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
  };
  const others = sources.length - MAX_NAMED_SOURCES;
  return sources.slice(0, MAX_NAMED_SOURCES).map(shorten).join(", ") + (others > 0 ? ` and ${others} more` : "");
}

export function splitIntoParts({ sections, changes, text }: Trace, cwd: string): Part[] {
  let lines = sections.flatMap((origin) => origin.text.split("\n").map((line): Line => ({ text: line, origin })));
  for (const { extensionPath, after } of changes)
    lines = blame(lines, after, { name: "added", sources: [extensionPath] });
  const runs: { origin: Origin; texts: string[] }[] = [];
  for (const line of blame(lines, text, { name: "added", sources: ["an extension"] })) {
    if (runs.at(-1)?.origin !== line.origin) runs.push({ origin: line.origin, texts: [] });
    runs.at(-1)?.texts.push(line.text);
  }
  return runs
    .map(({ origin, texts }) => ({
      name: printable(origin.name),
      source: printable(describeSources(origin.sources, cwd)),
      text: printable(texts.join("\n")).trimEnd(),
      tokens: Math.ceil(texts.join("\n").length / 4),
    }))
    .filter((part) => part.text);
}

export function describeTotal(parts: Part[]): string {
  return `~${parts.reduce((sum, part) => sum + part.tokens, 0)} tokens`;
}

export function headingOf({ name, source, tokens }: Part): string {
  return `── ${name} · ~${tokens} tokens · ${source}`;
}

export function formatParts(parts: Part[]): string {
  return parts.map((part) => `${headingOf(part)}\n${part.text}`).join("\n\n");
}
