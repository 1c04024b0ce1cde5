import hljs from "highlight.js/lib/common";
import dart from "highlight.js/lib/languages/dart";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import elixir from "highlight.js/lib/languages/elixir";
import haskell from "highlight.js/lib/languages/haskell";
import nix from "highlight.js/lib/languages/nix";
import powershell from "highlight.js/lib/languages/powershell";
import protobuf from "highlight.js/lib/languages/protobuf";
import scala from "highlight.js/lib/languages/scala";

for (const [name, grammar] of Object.entries({ dart, dockerfile, elixir, haskell, nix, powershell, protobuf, scala })) {
  hljs.registerLanguage(name, grammar);
}

/** Some grammars take quadratic time on long lines, and nobody reads minified code by its colours. */
const MAX_CODE_LENGTH = 100_000;
const MAX_LINE_LENGTH = 2_000;

/** Escaped HTML with `hljs-*` spans, or undefined for an unknown language or code past the limits. */
export function highlightToHtml(code: string, language: string): string | undefined {
  if (code.length > MAX_CODE_LENGTH || !hljs.getLanguage(language)) return undefined;
  if (code.split("\n").some((line) => line.length > MAX_LINE_LENGTH)) return undefined;
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}
