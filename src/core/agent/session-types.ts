import type { Api, ImageContent, Model } from "@earendil-works/pi-ai";
import type { SettingsManager } from "../../base/settings/manager.ts";
import type { CompactionReason, CompactionResult } from "../compaction/types.ts";
import type { ThemeAccess } from "../extensions/headless-ui.ts";
import type {
  ContextUsage,
  ExtensionCommandContextActions,
  ExtensionError,
  ExtensionMode,
  ExtensionUIContext,
  InputSource,
  SessionStartEvent,
  StreamingBehavior,
  ToolDefinition,
} from "../extensions/types.ts";
import type { ModelRuntime } from "../models/runtime.ts";
import type { ResourceLoader } from "../resources.ts";
import type { SessionEntry } from "../session/entries.ts";
import type { SessionManager } from "../session/manager.ts";
import type { LoopEvents, ScopedModel, Tagged, ThinkingLevel } from "./types.ts";

export interface RetryNotice {
  attempt: number;
  maxAttempts: number;
  delayMs: number;
  errorMessage: string;
}

interface SessionEvents extends Omit<LoopEvents, "agent_end"> {
  agent_end: LoopEvents["agent_end"] & { willRetry: boolean };
  agent_settled: { aborted: boolean };
  queue_update: { steering: readonly string[]; followUp: readonly string[] };
  entry_appended: { entry: SessionEntry };
  session_info_changed: { name: string | undefined };
  thinking_level_changed: { level: ThinkingLevel };
  bash_execution_update: { id?: string; delta: string };
  compaction_start: { reason: CompactionReason };
  compaction_end: {
    reason: CompactionReason;
    result: CompactionResult | undefined;
    aborted: boolean;
    willRetry: boolean;
    errorMessage?: string;
  };
  auto_retry_start: RetryNotice;
  auto_retry_end: { success: boolean; attempt: number; finalError?: string };
  summarization_retry_scheduled: RetryNotice;
  summarization_retry_attempt_start: { source: "compaction" | "branchSummary"; reason?: CompactionReason };
  summarization_retry_finished: object;
}

export type AgentSessionEvent = Tagged<SessionEvents>;
export type AgentSessionEventListener = (event: AgentSessionEvent) => void;

export interface ToolSelection {
  /** Names or `*` patterns. Only these exist, and all of them are active. Empty means no tools. */
  allowedToolNames?: string[];
  /** Names or `*` patterns of tools that do not exist. */
  excludedToolNames?: string[];
  /** The built-in tools that start active. By default the `defaultTools` setting, or what a resumed session had. */
  initialActiveToolNames?: string[];
  /** `+name` and `-name`, applied to that default. */
  defaultToolModifiers?: string[];
}

export interface AgentSessionConfig extends ToolSelection {
  cwd: string;
  sessionManager: SessionManager;
  settingsManager: SettingsManager;
  modelRuntime: ModelRuntime;
  /** Already loaded. */
  resourceLoader: ResourceLoader;
  /** The session records its model and thinking level in the conversation by itself. */
  model?: Model<Api>;
  /** Clamped to what the model can do. */
  thinkingLevel?: ThinkingLevel;
  scopedModels?: ScopedModel[];
  customTools?: ToolDefinition[];
  /** The theme side of `ctx.ui` while no front end supplies one. */
  appearance: ThemeAccess;
  exportPage(conversation: SessionManager, outputPath?: string): Promise<string>;
  sessionStartEvent?: SessionStartEvent;
}

/** What a front end gives to extensions. */
export interface ExtensionBindings {
  mode?: ExtensionMode;
  uiContext?: ExtensionUIContext;
  commandContextActions?: ExtensionCommandContextActions;
  abortHandler?: () => void;
  /** Receives `ctx.ui.notify` when there is no `uiContext`. */
  onNotice?: ExtensionUIContext["notify"];
  shutdownHandler?: () => void;
  onError?: (error: ExtensionError) => void;
}

export type PromptDisposition = "started" | "queued" | "handled";

export interface PromptOptions {
  images?: ImageContent[];
  source?: InputSource;
  /** Required while the agent is working. */
  streamingBehavior?: StreamingBehavior;
  /** False sends a leading `/` as plain text. */
  expandPromptTemplates?: boolean;
  /** Called once the prompt is accepted, before any request. */
  preflightResult?: (disposition: PromptDisposition) => void;
}

export interface ModelMutationOptions {
  /** Also save the choice as the user's default. */
  persist?: boolean;
}

export interface ModelCycleResult {
  model: Model<Api>;
  thinkingLevel: ThinkingLevel;
  isScoped: boolean;
}

type Counts<Name extends string> = Record<Name, number>;

export interface SessionStats
  extends Counts<"userMessages" | "assistantMessages" | "toolCalls" | "toolResults" | "totalMessages" | "cost"> {
  sessionId: string;
  sessionFile: string | undefined;
  tokens: Counts<"input" | "output" | "cacheRead" | "cacheWrite" | "total">;
  contextUsage?: ContextUsage;
}
