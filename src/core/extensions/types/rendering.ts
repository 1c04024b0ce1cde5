import type { Component, Keybinding } from "@earendil-works/pi-tui";
import type { Untyped } from "../../agent/types.ts";
import type { CustomMessage } from "../../messages.ts";
import type { CustomEntry } from "../../session/entries.ts";
import type { Theme } from "../../theme.ts";

export interface KeybindingHints {
  keyText(keybinding: Keybinding): string;
  keyHint(keybinding: Keybinding, description: string): string;
}

export interface EntryRenderOptions extends KeybindingHints {
  expanded: boolean;
}

export interface MessageRenderOptions extends EntryRenderOptions {
  outputPad: number;
}

export interface ToolRenderResultOptions {
  expanded: boolean;
  isPartial: boolean;
}

export interface ToolRenderContext<State = Untyped, Args = Untyped>
  extends MessageRenderOptions,
    ToolRenderResultOptions {
  toolCallId: string;
  cwd: string;
  args: Args;
  argsComplete: boolean;
  executionStarted: boolean;
  isError: boolean;
  durationMs: number | undefined;
  showImages: boolean;
  /** Shared by the two renderers of one call. */
  state: State;
  /** What this renderer returned last time, for reuse. */
  lastComponent: Component | undefined;
  invalidate(): void;
}

type Renderer<Subject, Options> = (subject: Subject, options: Options, theme: Theme) => Component | undefined;
export type MessageRenderer<Details = unknown> = Renderer<CustomMessage<Details>, MessageRenderOptions>;
export type EntryRenderer<Data = unknown> = Renderer<CustomEntry<Data>, EntryRenderOptions>;

export type MarkdownMessageType = "user" | "assistant" | "assistant-thinking" | "custom" | "summary" | "changelog";

export interface MarkdownTransformContext {
  messageType: MarkdownMessageType;
  messageId?: string;
  timestamp?: string;
  isStreaming: boolean;
  availableWidth: number;
}

export type MarkdownTransformer = (markdown: string, context: MarkdownTransformContext) => string;
