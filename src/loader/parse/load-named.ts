import type { Diagnostic } from "../../base/diagnostics.ts";
import type { SourceInfo } from "../../core/resources.ts";
import { BUILT_IN_SOURCE, type Resource } from "../discover/resource.ts";
import { faultIn } from "./resource-file.ts";

export interface Loaded<Item> {
  items: Item[];
  diagnostics: Diagnostic[];
}

/**
 * Parses resources of one kind, best ranked first and all below the `earlier` ones. An unusable file, or one whose name
 * is taken, becomes a warning.
 */
export function loadNamed<Item extends { name: string; sourceInfo?: SourceInfo }>(
  resources: Resource[],
  parse: (resource: Resource) => Item,
  earlier?: Loaded<Item>,
): Loaded<Item> {
  const winners = new Map(earlier?.items.map((item) => [item.name, item]));
  const diagnostics = [...(earlier?.diagnostics ?? [])];
  for (const resource of resources) {
    const { path, kind, plugin, sourceInfo } = resource;
    try {
      const item = parse(resource);
      if (plugin && kind === "skills" && winners.has(item.name)) item.name = `${plugin.name}:${item.name}`;
      const winner = winners.get(item.name)?.sourceInfo;
      // What ships with Pier is a default, and replacing it is no clash.
      if (!winner || winner.source === BUILT_IN_SOURCE) winners.set(item.name, item);
      else if (sourceInfo.source !== BUILT_IN_SOURCE) {
        const message = `not loaded, because the ${kind.slice(0, -1)} "${item.name}" comes from ${winner.path}`;
        diagnostics.push({ type: "warning", path, message });
      }
    } catch (error) {
      diagnostics.push(faultIn(path, error));
    }
  }
  return { items: [...winners.values()], diagnostics };
}
