import type { Command } from "commander";
import { plainLine } from "../../base/plain-text.ts";
import { diffPackage } from "../../registry/operations/diff.ts";
import { withExamples } from "../help.ts";
import { note, print, printDiagnostics, type Style, styled } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { counted } from "../packages/count.ts";
import { type ScopeOptions, scopesInForce, withScopeOptions } from "../packages/scopes.ts";

const LINE_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

/** What is under review must be seen whole, so a character that a terminal would act on is spelt out, not dropped. */
function visible(line: string): string {
  const unseen = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;
  return line
    .replace(/\r$/, "")
    .replace(unseen, (character) => `<U+${character.charCodeAt(0).toString(16).padStart(4, "0")}>`);
}

async function diff(name: string, options: ScopeOptions): Promise<void> {
  const { scopes, skipped } = scopesInForce(options);
  printDiagnostics(skipped);
  const result = await runOperation(options, (context) => diffPackage(context, scopes, name));
  const { source, from, to, patches, dependencies } = result;
  if (patches.length + dependencies.length === 0) print(`An update would not change the files of ${source} ${from}.`);
  else print(styled("bold", `${source} ${from} -> ${to}`), `: ${counted(patches.length, "file")} changed`);
  for (const line of dependencies) print(`dependency ${plainLine(line)}`);
  for (const line of patches.flatMap((patch) => patch.replace(/\n$/, "").split("\n"))) {
    const style = LINE_STYLES[line[0] ?? ""];
    print(style ? styled(style, visible(line)) : visible(line));
  }
  if (result.note) note(`${source} is ${result.note}`);
}

export function define(command: Command): void {
  withExamples(withScopeOptions(command), [
    "pi diff pi-mcp-adapter",
    "pi diff npm:kit@2   # against a version that settings do not allow",
  ])
    .argument("<package>", "a source or name")
    .action(diff);
}
