import type { Diagnostic } from "../../base/diagnostics.ts";
import type { Resource } from "../discover/resource.ts";
import { faultIn } from "./resource-file.ts";

export interface Loaded<Item> {
  items: Item[];
  diagnostics: Diagnostic[];
}

/** Parses resources of one kind, best ranked first. An unusable file, or one whose name is taken, becomes a warning. */
export function loadNamed<Item extends { name: string }>(
  resources: Resource[],
  parse: (resource: Resource) => Item,
): Loaded<Item> {
  const winners = new Map<string, { item: Item; path: string }>();
  const diagnostics: Diagnostic[] = [];
  for (const resource of resources) {
    const { path, kind, plugin } = resource;
    try {
      const item = parse(resource);
      if (plugin && kind === "skills" && winners.has(item.name)) item.name = `${plugin.name}:${item.name}`;
      const winner = winners.get(item.name);
      if (!winner) winners.set(item.name, { item, path });
      else
        diagnostics.push({
          type: "warning",
          path,
          message: `not loaded, because the ${kind.slice(0, -1)} "${item.name}" comes from ${winner.path}`,
        });
    } catch (error) {
      diagnostics.push(faultIn(path, error));
    }
  }
  return { items: [...winners.values()].map(({ item }) => item), diagnostics };
}
