import { dirname } from "node:path";
import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { createMasker } from "pier-agent";
import type { Catalog, ScriptTool } from "./catalog.ts";
import { buildCommand, withDefaults } from "./command.ts";
import { launch } from "./launch.ts";
import { presentResult } from "./result.ts";
import { resolveSecrets } from "./secrets.ts";
import type { Throttle } from "./throttle.ts";

/** Pier checks each call against `parameters` before it reaches `execute`. */
export function defineScriptTool(
  pi: ExtensionAPI,
  tool: ScriptTool,
  { poolSizes }: Catalog,
  throttle: Throttle,
): ToolDefinition {
  const parameters = { type: "object", properties: {}, additionalProperties: false, ...tool.input };
  return {
    name: tool.name,
    label: tool.name,
    description: tool.description ?? "",
    parameters,
    outputSchema: tool.output,
    annotations: { readOnlyHint: tool.readOnly ?? false, openWorldHint: tool.network ?? true },
    async execute(_id, given: Record<string, unknown>, signal, _onUpdate, { cwd }) {
      const args = withDefaults(given, parameters);
      const command = buildCommand(tool.command ?? [], parameters, args);
      return throttle.inPools(tool.pools, poolSizes, signal, async () => {
        throttle.admit(tool.name, tool.rateLimits);
        const secrets = await resolveSecrets(pi, tool.secrets ?? {}, dirname(tool.path), signal);
        const finished = await launch(tool, { command, args, secrets, cwd, signal });
        return presentResult(tool, finished, createMasker(Object.values(secrets)));
      });
    },
  };
}
