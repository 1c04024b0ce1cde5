/* The built-in tools' definitions as extensions get them: with the renderers that a wrapper may want to call. */
import { loadEntry } from "../base/bundle.ts";
import type { ToolRenderers } from "../core/extensions/types.ts";
import * as files from "../core/tools/files/definitions.ts";
import * as search from "../core/tools/search/definitions.ts";
import * as shell from "../core/tools/shell/definition.ts";
import type * as Renderers from "../ui/tools/tool-renderers.entry.ts";

function withRenderers<Args extends unknown[], Definition extends { name: string }>(
  create: (...args: Args) => Definition,
): (...args: Args) => Definition {
  return (...args) => {
    const definition = create(...args);
    // They need pi-tui, which a run without a terminal should never load.
    const standard = () => loadEntry<typeof Renderers>("tool-renderers").standardRenderers(definition.name);
    const renderers: ToolRenderers = {
      renderCall: (...call) => standard().renderCall(...call),
      renderResult: (...result) => standard().renderResult(...result),
    };
    return { ...definition, ...renderers };
  };
}

export const createReadToolDefinition = withRenderers(files.createReadToolDefinition);
export const createWriteToolDefinition = withRenderers(files.createWriteToolDefinition);
export const createEditToolDefinition = withRenderers(files.createEditToolDefinition);
export const createBashToolDefinition = withRenderers(shell.createBashToolDefinition);
export const createGrepToolDefinition = withRenderers(search.createGrepToolDefinition);
export const createFindToolDefinition = withRenderers(search.createFindToolDefinition);
export const createLsToolDefinition = withRenderers(search.createLsToolDefinition);
