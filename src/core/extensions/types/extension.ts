import type { Provider } from "@earendil-works/pi-ai";
import type { KeyId } from "@earendil-works/pi-tui";
import type { Diagnostic } from "../../../base/diagnostics.ts";
import type { Untyped } from "../../agent/types.ts";
import type { ModelRuntime } from "../../models/runtime.ts";
import type { SourceInfo } from "../../resources.ts";
import type {
  CommandOptions,
  EventBus,
  FlagOptions,
  FlagValue,
  ProviderConfig,
  SessionActions,
  ShortcutOptions,
} from "./api.ts";
import type { ExtensionContext } from "./context.ts";
import type { EntryRenderer, MarkdownTransformer, MessageRenderer } from "./rendering.ts";
import type { RegisteredTool, ToolRendererResolver } from "./tools.ts";

export interface RegisteredCommand extends CommandOptions {
  name: string;
  sourceInfo: SourceInfo;
}

export interface ResolvedCommand extends RegisteredCommand {
  /** `name`, or `name:1` and `name:2` where two extensions chose the same one. */
  invocationName: string;
}

export interface ExtensionFlag extends FlagOptions {
  name: string;
  extensionPath: string;
}

export interface ExtensionShortcut extends ShortcutOptions {
  shortcut: KeyId;
  extensionPath: string;
}

export type AnyHandler = (event: Untyped, ctx: ExtensionContext) => unknown;
export type ProviderRegistration = { name: string; config: ProviderConfig } | { name: string; provider: Provider };

export interface ExtensionError {
  extensionPath: string;
  /** The event being handled, `command`, or the API member that failed. */
  event: string;
  error: string;
  stack?: string;
}

/** The session, as far as `pi` needs it. */
export interface ExtensionHost {
  actionsFor(extension: Extension): SessionActions;
  /** An extension registered or removed something after its factory returned. */
  changed(kind: "handlers" | "tools" | "providers"): void;
  report(error: ExtensionError): void;
}

/** One run of one factory: all that it registered. None of it has any effect until a session adopts it. */
export interface Extension {
  path: string;
  resolvedPath: string;
  sourceInfo: SourceInfo;
  hidden?: boolean;
  loadMs?: number;
  handlers: Map<string, AnyHandler[]>;
  tools: Map<string, RegisteredTool>;
  commands: Map<string, RegisteredCommand>;
  flags: Map<string, ExtensionFlag>;
  shortcuts: Map<KeyId, ExtensionShortcut>;
  messageRenderers: Map<string, MessageRenderer>;
  entryRenderers: Map<string, EntryRenderer>;
  toolRenderers: ToolRendererResolver[];
  markdownTransformer?: MarkdownTransformer;
  providers: ProviderRegistration[];
  /** Mistakes that did not stop it from loading, such as a misspelt event. */
  warnings: Diagnostic[];
  /** Where its providers are installed, once they are. */
  models?: ModelRuntime;
  host?: ExtensionHost;
  lifetime: Lifetime;
}

export interface Lifetime {
  /** Why the extension was released. From then on its `pi` and `ctx` throw. */
  endedBecause?: string;
  cleanups: Set<() => void>;
}

/** What the extensions of one session share. */
export interface ExtensionRuntime {
  /** Values from the command line, by flag name. */
  flagValues: Map<string, FlagValue>;
  events: EventBus;
  /** The providers of factories that no session has adopted yet, for a program that picks a model before it has one. */
  pendingProviderRegistrations: { name: string; config: ProviderConfig; extensionPath: string }[];
  pendingNativeProviderRegistrations: { provider: Provider; extensionPath: string }[];
}

export interface LoadExtensionsResult {
  extensions: Extension[];
  /** `diagnostic` adds the line, code frame and hint. */
  errors: { path: string; error: string; diagnostic?: Diagnostic }[];
  runtime: ExtensionRuntime;
}
