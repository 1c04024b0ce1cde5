import type { Api, Model, Provider } from "@earendil-works/pi-ai";
import type { AutocompleteItem, KeyId } from "@earendil-works/pi-tui";
import type { TSchema } from "typebox";
import type { Settings } from "../../../base/settings/types.ts";
import type { ThinkingLevel, Untyped } from "../../agent/types.ts";
import type { ExecOptions, ExecResult } from "../../exec.ts";
import type { ModelRuntime } from "../../models/runtime.ts";
import type { SlashCommandInfo, SourceInfo } from "../../resources.ts";
import type { UsageEntry } from "../../session/entries.ts";
import type { ExtensionCommandContext, ExtensionContext, Messaging } from "./context.ts";
import type { EventName, EventOf, ExtensionHandler, ResultOf } from "./events.ts";
import type { EntryRenderer, MarkdownMessageType, MarkdownTransformer, MessageRenderer } from "./rendering.ts";
import type { ToolDefinition, ToolInfo, ToolRendererResolver } from "./tools.ts";

export type ProviderConfig = Parameters<ModelRuntime["registerProvider"]>[1];
export type UsageRecord = Pick<UsageEntry, "kind" | "provider" | "model" | "usage" | "note">;
export type FlagValue = boolean | string;

export interface EventBus {
  emit(channel: string, data: unknown): void;
  on(channel: string, listener: (data: unknown) => void): () => void;
}

export interface CommandOptions {
  description?: string;
  getArgumentCompletions?(prefix: string): AutocompleteItem[] | null | Promise<AutocompleteItem[] | null>;
  handler(args: string, ctx: ExtensionCommandContext): Promise<void> | void;
}

export interface ShortcutOptions {
  description?: string;
  handler(ctx: ExtensionContext): Promise<void> | void;
}

export interface FlagOptions {
  type: "boolean" | "string";
  default?: FlagValue;
  description?: string;
}

/** What an extension adds. All of it is undone if its factory fails, and when it is reloaded. */
export interface Registrations {
  /** Returns the function that unsubscribes. */
  on<Name extends EventName>(event: Name, handler: ExtensionHandler<EventOf<Name>, ResultOf<Name>>): () => void;
  registerTool<Schema extends TSchema = TSchema, Details = unknown, State = Untyped>(
    tool: ToolDefinition<Schema, Details, State>,
  ): void;
  /** Pier only: removes a tool that this extension registered, and says whether there was one. */
  unregisterTool(name: string): boolean;
  registerCommand(name: string, options: CommandOptions): void;
  registerShortcut(shortcut: KeyId, options: ShortcutOptions): void;
  registerFlag(name: string, options: FlagOptions): void;
  getFlag(name: string): FlagValue | undefined;
  registerMessageRenderer<Details = unknown>(customType: string, renderer: MessageRenderer<Details>): void;
  registerEntryRenderer<Data = unknown>(customType: string, renderer: EntryRenderer<Data>): void;
  registerToolRenderer(resolver: ToolRendererResolver): void;
  registerMarkdownTransformer(
    transformer: MarkdownTransformer,
    options?: { messageTypes?: readonly MarkdownMessageType[] },
  ): void;
  registerProvider(name: string, config: ProviderConfig): void;
  registerProvider(provider: Provider): void;
  unregisterProvider(name: string): void;
}

/** What needs a session, and so throws while the factory is still running. */
export interface SessionActions extends Messaging<void> {
  /** Stores data in the conversation, unseen by the model. */
  appendEntry<Data = unknown>(customType: string, data?: Data): void;
  /** Adds to the session's totals, for model calls that the extension made itself. */
  appendUsage(record: UsageRecord): void;
  setLabel(entryId: string, label: string | undefined): void;
  getSessionName(): string | undefined;
  setSessionName(name: string): void;
  getAllTools(): ToolInfo[];
  getActiveTools(): string[];
  setActiveTools(names: string[]): void;
  getCommands(): SlashCommandInfo[];
  getSettings(): Settings;
  /** Pier only: every extension that is loaded. */
  getExtensions(): { path: string; sourceInfo: SourceInfo }[];
  /** False when the model's provider has no credentials. */
  setModel(model: Model<Api>): Promise<boolean>;
  getThinkingLevel(): ThinkingLevel;
  setThinkingLevel(level: ThinkingLevel): void;
}

export interface ExtensionAPI extends Registrations, SessionActions {
  /** Shared by the extensions of one session. */
  events: EventBus;
  /** Runs a program without a shell. */
  exec(command: string, args: string[], options?: ExecOptions): Promise<ExecResult>;
}

export type ExtensionFactory = (pi: ExtensionAPI) => void | Promise<void>;
export type InlineExtension = ExtensionFactory | { name: string; factory: ExtensionFactory; hidden?: boolean };
