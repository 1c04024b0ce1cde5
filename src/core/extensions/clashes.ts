import type { Diagnostic } from "../../base/diagnostics.ts";
import { sourceRank } from "../resources.ts";
import type { Extension, ResolvedCommand } from "./types.ts";

/** Strongest first. The sort is stable, so load order settles ties. */
export function byPrecedence(extensions: readonly Extension[]): Extension[] {
  return extensions.toSorted((a, b) => sourceRank(a.sourceInfo) - sourceRank(b.sourceInfo));
}

/** One item for each name, from the strongest extension that has it. */
export function winners<Name, Item>(
  extensions: readonly Extension[],
  itemsOf: (extension: Extension) => Map<Name, Item>,
): Map<Name, Item> {
  const chosen = new Map<Name, Item>();
  for (const extension of byPrecedence(extensions)) {
    for (const [name, item] of itemsOf(extension)) if (!chosen.has(name)) chosen.set(name, item);
  }
  return chosen;
}

function label({ path, sourceInfo }: Extension): string {
  return sourceInfo.origin === "package" ? `${sourceInfo.source} (${path})` : path;
}

function findClashes(extensions: readonly Extension[], kind: "tool" | "flag" | "shortcut"): Diagnostic[] {
  const owners = new Map<string, Extension>();
  const clashes: Diagnostic[] = [];
  for (const extension of byPrecedence(extensions)) {
    for (const name of extension[`${kind}s`].keys()) {
      const owner = owners.get(name);
      if (!owner) owners.set(name, extension);
      else {
        clashes.push({
          type: "warning",
          message: `the ${kind} "${name}" of ${label(owner)} is used instead of the one of ${label(extension)}`,
          hint: "turn one of the two off with `pi config`",
        });
      }
    }
  }
  return clashes;
}

/** The warnings about a set of extensions that did load. */
export function extensionDiagnostics(extensions: readonly Extension[]): Diagnostic[] {
  const mistakes = extensions.flatMap(({ warnings }) => warnings);
  return [...mistakes, ...(["tool", "flag", "shortcut"] as const).flatMap((kind) => findClashes(extensions, kind))];
}

export interface OwnedCommand extends ResolvedCommand {
  extension: Extension;
}

/** Every command stays reachable: those that share a name are numbered in load order. */
export function resolveCommands(extensions: readonly Extension[]): OwnedCommand[] {
  const commands = extensions.flatMap((extension) =>
    [...extension.commands.values()].map((command) => ({ ...command, extension, invocationName: command.name })),
  );
  const counts = new Map<string, number>();
  for (const { name } of commands) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const command of commands.filter(({ name }) => counts.get(name) !== 1)) {
    let number = 1;
    while (counts.has(`${command.name}:${number}`)) number++;
    command.invocationName = `${command.name}:${number}`;
    counts.set(command.invocationName, 1);
  }
  return commands;
}
