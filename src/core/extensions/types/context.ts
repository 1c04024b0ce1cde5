import type { Api, Model } from "@earendil-works/pi-ai";
import type {
  AgentTool,
  AgentToolCallOutcome,
  AgentToolUpdateCallback,
  ContentBlock,
  ScopedModel,
  ThinkingLevel,
} from "../../agent/types.ts";
import type { CompactionResult } from "../../compaction/types.ts";
import type { CustomMessage } from "../../messages.ts";
import type { ModelRegistry } from "../../models/registry.ts";
import type { BuildSystemPromptOptions, SystemPromptTrace } from "../../prompts/types.ts";
import type { ReadonlySessionManager, SessionManager } from "../../session/manager.ts";
import type { ExtensionUIContext } from "./ui.ts";

export type ExtensionMode = "tui" | "rpc" | "json" | "print";

/** `steer` arrives after the current turn, `followUp` after the whole task. */
export type StreamingBehavior = "steer" | "followUp";

/** `tokens` and `percent` are null from a compaction until the next reply. */
export interface ContextUsage {
  contextWindow: number;
  tokens: number | null;
  percent: number | null;
}

export interface CompactOptions {
  customInstructions?: string;
  onComplete?(result: CompactionResult): void;
  onError?(error: Error): void;
}

export interface ExecuteToolOptions {
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback;
}

/** The session as a handler sees it. Every member is read at the moment of use. */
export interface ExtensionContext {
  readonly cwd: string;
  readonly mode: ExtensionMode;
  /** Whether somebody can answer a dialog. */
  readonly hasUI: boolean;
  readonly ui: ExtensionUIContext;
  readonly sessionManager: ReadonlySessionManager;
  readonly modelRegistry: ModelRegistry;
  readonly model: Model<Api> | undefined;
  readonly thinkingLevel: ThinkingLevel;
  readonly scopedModels: readonly ScopedModel[];
  /** Set while the agent is working. */
  readonly signal: AbortSignal | undefined;
  isIdle(): boolean;
  hasPendingMessages(): boolean;
  /** With `recheck` (Pier only), false also when the project has changed since it was trusted. */
  isProjectTrusted(options?: { recheck?: boolean }): boolean;
  getContextUsage(): ContextUsage | undefined;
  getSystemPrompt(): string;
  /** Pier only. */
  getSystemPromptTrace(): SystemPromptTrace;
  compact(options?: CompactOptions): void;
  abort(): void;
  shutdown(): void;
  /** Pier only: the status with which a print or JSON run will exit. */
  setExitCode(code: number): void;
}

/** There is no session yet, so this is all that a `project_trust` handler gets. */
export interface ProjectTrustContext extends Pick<ExtensionContext, "cwd" | "mode" | "hasUI"> {
  ui: Pick<ExtensionUIContext, "select" | "confirm" | "input" | "notify">;
}

export interface ToolAccess {
  readonly tools: readonly AgentTool[];
  /** Runs a tool through the same checks and handlers as the model's calls. A failure is a result, never a rejection. */
  executeTool(name: string, args: unknown, options?: ExecuteToolOptions): Promise<AgentToolCallOutcome>;
}

export interface ExtensionToolContext extends ExtensionContext, ToolAccess {}

export interface NavigateTreeOptions {
  summarize?: boolean;
  customInstructions?: string;
  replaceInstructions?: boolean;
  label?: string;
}

type Cancellable = Promise<{ cancelled: boolean }>;

export interface ReplaceSessionOptions {
  /** Gets the new session's context. The old one stops working. */
  withSession?: (ctx: ReplacedSessionContext) => Promise<void>;
}

/** What a command may do and a handler may not, because a handler would wait for itself. */
export interface ExtensionCommandContextActions {
  waitForIdle(): Promise<void>;
  reload(): Promise<void>;
  navigateTree(targetId: string, options?: NavigateTreeOptions): Cancellable;
  switchSession(sessionPath: string, options?: ReplaceSessionOptions): Cancellable;
  fork(entryId: string, options?: ReplaceSessionOptions & { position?: "before" | "at" }): Cancellable;
  newSession(
    options?: ReplaceSessionOptions & { parentSession?: string; setup?: (manager: SessionManager) => Promise<void> },
  ): Cancellable;
}

/** `tools` and `executeTool` in a command are Pier only. */
export interface ExtensionCommandContext extends ExtensionContext, ExtensionCommandContextActions, ToolAccess {
  getSystemPromptOptions(): BuildSystemPromptOptions;
  /** Pier only: calls the `before_agent_start` handlers with an empty prompt. Their messages are returned, not sent. */
  previewSystemPrompt(): Promise<SystemPromptTrace & { messages: CustomMessage[] }>;
}

export type CustomMessageInput<Details = unknown> = Omit<CustomMessage<Details>, "role" | "timestamp">;

export interface SendMessageOptions {
  triggerTurn?: boolean;
  /** `nextTurn` waits for the user's next prompt. */
  deliverAs?: StreamingBehavior | "nextTurn";
}

export interface SendUserMessageOptions {
  deliverAs?: StreamingBehavior;
  expandPromptTemplates?: boolean;
}

export interface Messaging<Returned> {
  sendMessage<Details = unknown>(message: CustomMessageInput<Details>, options?: SendMessageOptions): Returned;
  sendUserMessage(content: string | ContentBlock[], options?: SendUserMessageOptions): Returned;
}

export interface ReplacedSessionContext extends ExtensionCommandContext, Messaging<Promise<void>> {}
