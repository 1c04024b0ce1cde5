import type { Command } from "commander";
import { plainLine } from "../../base/plain-text.ts";
import { visibleText } from "../../base/visible-escapes.ts";
import { diffPackage } from "../../registry/operations/diff.ts";
import { withExamples } from "../help.ts";
import { note, print, printDiagnostics, type Style, styled } from "../output.ts";
import { runOperation } from "../packages/context.ts";
import { counted } from "../packages/count.ts";
import { type ScopeOptions, scopesInForce, withScopeOptions } from "../packages/scopes.ts";

const LINE_STYLES: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan" };

async function diff(name: string, options: ScopeOptions): Promise<void> {
  const { scopes, skipped } = scopesInForce(options);
  printDiagnostics(skipped);
  const result = await runOperation(options, (context) => diffPackage(context, scopes, name));
  const { source, from, to, patches, dependencies } = result;
  if (patches.length + dependencies.length === 0) print(`An update would not change the files of ${source} ${from}.`);
  else print(styled("bold", `${source} ${from} -> ${to}`), `: ${counted(patches.length, "file")} changed`);
  for (const line of dependencies) print(`dependency ${plainLine(line)}`);
  for (const line of patches.flatMap((patch) =>
    visibleText(patch.replaceAll("\r\n", "\n")).replace(/\n$/, "").split("\n"),
  )) {
    const style = LINE_STYLES[line[0] ?? ""];
    print(style ? styled(style, line) : line);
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
