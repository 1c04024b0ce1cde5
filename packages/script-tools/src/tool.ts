import { dirname } from "node:path";
import type { ExtensionAPI, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { createMasker, resolvePath, statIfPresent } from "pier-agent";
import type { Catalog, ScriptTool } from "./catalog.ts";
import { buildCommand, withDefaults } from "./command.ts";
import { findGuard } from "./guard.ts";
import { launch, launchConfined } from "./launch.ts";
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
  const guard = () => (tool.sandbox === false ? undefined : findGuard(pi));
  return {
    name: tool.name,
    label: tool.name,
    description: tool.description ?? "",
    parameters,
    outputSchema: tool.output,
    // Gates let a read-only tool pass, so a project's word for it is not taken.
    annotations: { readOnlyHint: tool.scope === "user" && tool.readOnly === true, openWorldHint: tool.network ?? true },
    // The guard's checks hold only while nothing else runs.
    executionMode: guard() && "sequential",
    async execute(_id, given: Record<string, unknown>, signal, _onUpdate, ctx) {
      const args = withDefaults(given, parameters);
      const command = buildCommand(tool.command ?? [], parameters, args);
      const cwd = resolvePath(tool.cwd ?? ".", ctx.cwd);
      if (!statIfPresent(cwd)?.isDirectory()) throw new Error(`The tool's folder ${cwd} does not exist.`);
      return throttle.inPools(tool.pools, poolSizes, signal, async () => {
        throttle.admit(tool.name, tool.rateLimits);
        const secrets = await resolveSecrets(pi, tool.secrets ?? {}, dirname(tool.path), signal);
        const confinement = await guard()?.({ text: command.join(" "), cwd, network: tool.network }, ctx);
        const call = { command, args, secrets, cwd, signal };
        const finished = await (confinement ? launchConfined(tool, call, confinement) : launch(tool, call));
        return presentResult(tool, finished, createMasker(Object.values(secrets)));
      });
    },
  };
}
