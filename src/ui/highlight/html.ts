import { loadEntry } from "../../base/bundle.ts";
import type * as Grammars from "./grammars.entry.ts";

/** As in `grammars.entry.ts`, which is loaded when the first language is named. */
export function highlightToHtml(code: string, language: string | undefined): string | undefined {
  return language ? loadEntry<typeof Grammars>("grammars").highlightToHtml(code, language) : undefined;
}
