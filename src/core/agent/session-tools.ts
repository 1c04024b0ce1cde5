import { getCurrentSystemMessage } from "@earendil-works/pi-ai/utils/transcript";
import { guardedContext } from "../extensions/contexts.ts";
import { describeFailure } from "../extensions/lifetime.ts";
import type {
  Extension,
  ExtensionToolContext,
  RegisteredTool,
  ToolCallEvent,
  ToolResultEvent,
} from "../extensions/types.ts";
import { createSyntheticSourceInfo } from "../resources.ts";
import { createAllToolDefinitions } from "../tools/index.ts";
import type { SessionCore } from "./core.ts";

import { toolAccess } from "./nested-calls.ts";
import type { AgentSessionConfig } from "./session-types.ts";
import { type PendingToolCall, patchResult, type ToolHooks } from "./tool-call.ts";
import { type BoundTool, Toolbox } from "./toolbox.ts";
import type { AgentTool } from "./types.ts";

function bind(core: SessionCore, registered: RegisteredTool, owner: Extension): BoundTool {
  const { definition } = registered;
  const {
    name,
    label = name,
    description = "",
    parameters,
    outputSchema,
    constrainedSampling,
    executionMode,
  } = definition;
  const tool: AgentTool = {
    ...{ name, label, description, parameters, outputSchema, constrainedSampling, executionMode },
    prepareArguments: definition.prepareArguments?.bind(definition),
    execute(toolCallId, params, signal, onUpdate) {
      const access = toolAccess(core, { toolCallId, signal });
      const ctx = guardedContext<ExtensionToolContext>(owner, core.runner.contextFor(owner), access);
      return definition.execute(toolCallId, params, signal, onUpdate, ctx);
    },
  };
  return { ...registered, tool };
}

/** Built-in tools, then those of extensions, then those of an embedding program. */
function collectTools(core: SessionCore, config: AgentSessionConfig): BoundTool[] {
  const { settings, runner, itself } = core;
  const builtIn = createAllToolDefinitions(core.cwd, {
    read: { autoResizeImages: settings.getImageAutoResize() },
    bash: { commandPrefix: settings.getShellCommandPrefix(), shellPath: settings.getShellPath() },
  });
  const own = (definition: RegisteredTool["definition"], path: string, source: string): BoundTool =>
    bind(core, { definition, sourceInfo: createSyntheticSourceInfo(path, { source }) }, itself);
  const winning = new Set(runner.getAllRegisteredTools());
  return [
    ...Object.values(builtIn).map((definition) => own(definition, `builtin:${definition.name}`, "builtin")),
    ...runner
      .getExtensions()
      .flatMap((extension) =>
        [...extension.tools.values()].filter((tool) => winning.has(tool)).map((tool) => bind(core, tool, extension)),
      ),
    ...(config.customTools ?? []).map((definition) => own(definition, `<sdk:${definition.name}>`, "sdk")),
  ];
}

export function createToolbox(core: SessionCore, config: AgentSessionConfig): Toolbox {
  return new Toolbox({
    selection: config,
    defaultTools: () => core.settings.getDefaultTools(),
    collect: () => collectTools(core, config),
    onError: ({ sourceInfo }, error) =>
      core.runner.emitError(describeFailure(sourceInfo.path, "prepareLoadout", error)),
  });
}

/** Activates the tools that the current branch last declared, if it declared any. */
export function restoreTools({ transcript, tools }: SessionCore): void {
  const told = getCurrentSystemMessage(transcript.messages as Parameters<typeof getCurrentSystemMessage>[0]);
  if (told) tools.restore((told.toolsAdded ?? []).map(({ name }) => name));
}

function describeCall({ toolCall, args, parentToolCallId }: PendingToolCall): Omit<ToolCallEvent, "type"> {
  return {
    toolName: toolCall.name,
    toolCallId: toolCall.id,
    ...(parentToolCallId && { parentToolCallId }),
    input: args,
  };
}

/** Connects tool calls to the `tool_call` and `tool_result` handlers. */
export function createToolHooks(core: SessionCore): ToolHooks {
  return {
    missingToolError: ({ name }) => core.tools.explainMissing(name),
    async beforeToolCall(call) {
      const event: ToolCallEvent = { type: "tool_call", ...describeCall(call) };
      for (const subscriber of core.runner.subscribers("tool_call")) {
        const verdict = await core.runner.callGate<"tool_call">(subscriber, event);
        if (verdict?.block) return verdict;
      }
      // A handler that assigns a new `input` means the same as one that edits it.
      call.args = event.input;
      return undefined;
    },
    async afterToolCall(call) {
      const { content, details, structuredContent, usage } = call.result;
      const original = { content, details, structuredContent, usage, isError: call.isError };
      let event: ToolResultEvent = { type: "tool_result", ...describeCall(call), ...original };
      const subscribers = core.runner.subscribers("tool_result");
      for (const subscriber of subscribers) {
        const patch = await core.runner.call<"tool_result">(subscriber, event);
        if (patch) event = patchResult(event, patch);
      }
      return subscribers.length > 0 ? event : undefined;
    },
  };
}
