import type { Program } from "acorn";
import { positionAt } from "../../base/diagnostics.ts";
import { readText } from "../../base/files.ts";
import { isScript } from "../modules/compiled.ts";
import { parseFile } from "../reading/syntax.ts";

export interface Script {
  path: string;
  text: string;
  /** Parsed after the removal of types, so its positions are not those of `text`. */
  program: Program;
}

export function parseScripts(paths: string[]): Script[] {
  return paths.filter(isScript).flatMap((path) => {
    try {
      return { path, text: readText(path), program: parseFile(path) };
    } catch {
      // That it does not compile is a finding of its own.
      return [];
    }
  });
}

/** The line of the first of `spellings` that the file holds. */
export function lineOf({ text }: Script, ...spellings: string[]): number {
  const offset = spellings.map((spelling) => text.indexOf(spelling)).find((found) => found >= 0);
  return positionAt(text, offset ?? 0).line;
}
