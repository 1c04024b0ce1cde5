import { readFileSync } from "node:fs";
import { compiler, hashSource } from "./cache.ts";
import { type Position, withoutImportNames } from "./compiled.ts";

const FRAME = /^(\s+at (?:.*? \(|async )?)(.+):(\d+):(\d+)(\)?)$/gm;

interface TrackedFile {
  hash: string;
  toOriginal?: (position: Position) => Position;
}

const trackedFiles = new Map<string, TrackedFile>();

/** Maps are made when a stack trace is first read, by compiling the file again. A file edited since has none. */
function mapperFor(path: string, hash: string): (position: Position) => Position {
  try {
    const source = readFileSync(path);
    if (hashSource(source) === hash) return compiler().mapPositions(path, new TextDecoder().decode(source));
  } catch {
    // The file is gone, and the trace is still worth having.
  }
  return (position) => position;
}

function mapFrames(stack: string): string {
  return stack.replace(FRAME, (frame, before: string, path: string, line: string, column: string, after: string) => {
    const file = trackedFiles.get(path);
    if (!file) return frame;
    file.toOriginal ??= mapperFor(path, file.hash);
    const original = file.toOriginal({ line: Number(line), column: Number(column) });
    return `${before}${path}:${original.line}:${original.column}${after}`;
  });
}

function installMapping(): void {
  const format = Error.prepareStackTrace ?? ((error, sites) => [error, ...sites].join("\n    at "));
  Error.prepareStackTrace = (error, sites) => {
    const stack: unknown = format(error, sites);
    return typeof stack === "string" ? mapFrames(withoutImportNames(stack)) : stack;
  };
}

/** From now on, stack traces give this file's original lines. */
export function trackFile(path: string, hash: string): void {
  if (trackedFiles.size === 0) installMapping();
  if (trackedFiles.get(path)?.hash !== hash) trackedFiles.set(path, { hash });
}

/** The frames of an error's stack that lie in code which we loaded, innermost first. */
export function trackedFrames(error: Error): (Position & { path: string })[] {
  return [...String(error.stack).matchAll(FRAME)]
    .map(([, , path = "", line, column]) => ({ path, line: Number(line), column: Number(column) }))
    .filter(({ path }) => trackedFiles.has(path));
}
