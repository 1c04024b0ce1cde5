import type { Component } from "@earendil-works/pi-tui";
import type { Static, TSchema } from "typebox";
import type { AgentTool, AgentToolResult, AgentToolUpdateCallback, Untyped } from "../../agent/types.ts";
import type { SourceInfo } from "../../resources.ts";
import type { Theme } from "../../theme.ts";
import type { ExtensionToolContext } from "./context.ts";
import type { ToolRenderContext, ToolRenderResultOptions } from "./rendering.ts";

/**
 * Who may call a tool. `direct`: the model and `ctx.executeTool`, while it is active. `model-only`: the model alone.
 * `codemode` and `deferred`: `ctx.executeTool` always, and the model once it is activated. `hidden`: nobody.
 */
export type ToolExposure = "direct" | "model-only" | "codemode" | "deferred" | "hidden";

/** The author's own claims, as MCP defines them. Nothing checks them. */
export type ToolAnnotations = Partial<
  Record<"readOnlyHint" | "destructiveHint" | "idempotentHint" | "openWorldHint", boolean>
>;

export interface ToolNamespace {
  name: string;
  aliases?: readonly string[];
  description?: string;
  instructions?: string;
}

export interface ToolLoadout extends Record<"registered" | "declared" | "callable", readonly AgentTool[]> {
  getExposure(name: string): ToolExposure;
  getNamespace(name: string): ToolNamespace | undefined;
  getPromptGuidelines(name: string): readonly string[];
}

export interface ToolLoadoutChanges {
  descriptions?: Readonly<Record<string, string>>;
  hiddenDeclarations?: readonly string[];
}

export interface ToolRenderers<Args = Untyped, Details = Untyped, State = Untyped> {
  /** `self` drops the coloured box around the call. */
  renderShell?: "default" | "self";
  renderCall?(args: Args, theme: Theme, context: ToolRenderContext<State, Args>): Component;
  renderResult?(
    result: AgentToolResult<Details>,
    options: ToolRenderResultOptions,
    theme: Theme,
    context: ToolRenderContext<State, Args>,
  ): Component;
}

export type ToolRendererResolver = (
  toolName: string,
  next: () => ToolRenderers | undefined,
) => ToolRenderers | undefined;

export interface ToolDefinition<Schema extends TSchema = TSchema, Details = unknown, State = Untyped>
  extends Omit<AgentTool<Schema, Details>, "execute">,
    ToolRenderers<Static<Schema>, Details, State> {
  execute(
    toolCallId: string,
    params: Static<Schema>,
    signal: AbortSignal | undefined,
    onUpdate: AgentToolUpdateCallback<Details> | undefined,
    ctx: ExtensionToolContext,
  ): Promise<AgentToolResult<Details>>;
  /** Its line in the system prompt's list of tools. */
  promptSnippet?: string;
  /** Rules added to the system prompt while it is active. */
  promptGuidelines?: string[];
  exposure?: ToolExposure;
  /** False keeps it inactive until something names it. */
  defaultActive?: boolean;
  namespace?: ToolNamespace;
  annotations?: ToolAnnotations;
  /** For a tool that calls others: the words of `input` that may name them. */
  reachesTools?(input: Record<string, unknown>): "all" | readonly string[];
  /** While active, rewords or hides what the model is told about the active tools. */
  prepareLoadout?(loadout: ToolLoadout): ToolLoadoutChanges | undefined;
  /** While active, words the error for a call of a tool that the model does not have. */
  directCallError?(toolName: string, loadout: ToolLoadout): string | undefined;
}

export interface RegisteredTool {
  definition: ToolDefinition;
  sourceInfo: SourceInfo;
}

type Described = "name" | "description" | "parameters" | "outputSchema" | "promptGuidelines";

export interface ToolInfo extends Pick<ToolDefinition, Described | "namespace" | "annotations" | "reachesTools"> {
  exposure: ToolExposure;
  sourceInfo: SourceInfo;
}
