import type { Api, AssistantMessage, ImageContent, Message, Model, ProviderHeaders } from "@earendil-works/pi-ai";
import type { LoopEvents, Tagged, ThinkingLevel } from "../../agent/types.ts";
import type { CompactionPreparation, CompactionReason, CompactionResult, Summary } from "../../compaction/types.ts";
import type { AgentMessage, BashResult, CustomMessage } from "../../messages.ts";
import type { NormalizedBuildSystemPromptOptions } from "../../prompts/types.ts";
import type {
  BranchSummaryEntry,
  CompactionEntry,
  ContextEditEntry,
  ProjectedSessionEntry,
  SessionEntry,
} from "../../session/entries.ts";
import type { BashOperations } from "../../tools/index.ts";
import type { CustomMessageInput, ExtensionContext, NavigateTreeOptions, StreamingBehavior } from "./context.ts";
import type { ToolCallEventResult, ToolCallPayload, ToolResultEventResult, ToolResultPayload } from "./tool-events.ts";
import type { UIPromptKind } from "./ui.ts";

export type InputSource = "interactive" | "rpc" | "extension";
export type ModelSelectSource = "set" | "cycle" | "restore";
export type AgentActivityOutcome = "completed" | "aborted" | "error";

type Replacement = "reload" | "new" | "resume" | "fork";
type CompactionCause = { reason: CompactionReason; willRetry: boolean };
type UIPrompt = { reason: "ui_prompt"; kind: UIPromptKind; title?: string };
type Cancel = { cancel?: boolean };
/** Pier only: the model that writes the built-in summary. */
type SummaryModel = { model?: Model<Api> };

export type RunTrigger =
  { messageType: "user"; prompt: string; images?: ImageContent[] } | { messageType: "custom"; message: CustomMessage };

export interface TreePreparation extends Omit<NavigateTreeOptions, "summarize"> {
  oldLeafId: string | null;
  targetId: string;
  commonAncestorId: string | null;
  entriesToSummarize: SessionEntry[];
  userWantsSummary: boolean;
}

/** An entry that a handler proposes at the end of a turn or a run. */
export type SessionBoundaryDraft = Tagged<{
  custom: { customType: string; data?: unknown };
  custom_message: CustomMessageInput;
  context_edit: Pick<ContextEditEntry, "targetId" | "replacement">;
  compaction: Summary & { firstKeptEntryId: string | null };
}>;

/** The conversation as it would be with the drafts so far. */
export interface BoundaryContextPreview {
  contextEntries: ProjectedSessionEntry[];
  contextMessages: AgentMessage[];
  llmMessages: Message[];
  pendingMessages: AgentMessage[];
  canContinue: boolean;
}

export interface BoundaryResult {
  entries?: SessionBoundaryDraft[];
  /** Asks for one more request. */
  continue?: boolean;
}

export interface BoundaryState extends Required<BoundaryResult> {
  outcome: AgentActivityOutcome;
  context: BoundaryContextPreview;
}

/** What each event carries besides its `type`. */
export interface EventPayloads extends Omit<LoopEvents, "turn_start" | "turn_end"> {
  project_trust: { cwd: string };
  resources_discover: { cwd: string; reason: "startup" | "reload" };

  session_start: { reason: "startup" | Replacement; previousSessionFile?: string };
  session_shutdown: { reason: "quit" | Replacement; targetSessionFile?: string };
  session_info_changed: { name: string | undefined };
  session_before_switch: { reason: "new" | "resume"; targetSessionFile?: string };
  session_before_fork: { entryId: string; position: "before" | "at" };
  session_before_tree: { preparation: TreePreparation; signal: AbortSignal };
  session_tree: {
    oldLeafId: string | null;
    newLeafId: string | null;
    summaryEntry?: BranchSummaryEntry;
    fromExtension?: boolean;
  };
  session_before_compact: CompactionCause & {
    preparation: CompactionPreparation;
    branchEntries: SessionEntry[];
    customInstructions?: string;
    signal: AbortSignal;
  };
  session_compact: CompactionCause & { compactionEntry: CompactionEntry; fromExtension: boolean };
  session_compact_failed: CompactionCause & { aborted: boolean; errorMessage?: string; fromExtension: boolean };

  input: { text: string; images?: ImageContent[]; source: InputSource; streamingBehavior?: StreamingBehavior };
  user_bash: { command: string; cwd: string; excludeFromContext: boolean };
  before_agent_start: RunTrigger & {
    readonly systemPrompt: string;
    systemPromptOptions: NormalizedBuildSystemPromptOptions;
  };
  turn_start: { turnIndex: number; timestamp: number };
  turn_end: LoopEvents["turn_end"] &
    BoundaryState & { turnIndex: number; messageEntryId: string; toolResultEntryIds: string[] };
  agent_before_settle: BoundaryState;
  agent_settled: { aborted: boolean };
  tool_call: ToolCallPayload;
  tool_result: ToolResultPayload;

  context: { messages: AgentMessage[] };
  context_with_system: { messages: AgentMessage[] };
  before_provider_headers: { headers: ProviderHeaders };
  before_provider_request: { payload: unknown };
  after_provider_response: { status: number; headers: Record<string, string> };
  provider_stream_event: { provider: string; api: Api; model: string; data: unknown };
  /** Pier only. `willRetry` says whether the same request would be made again anyway. */
  request_failed: { message: AssistantMessage; attempt: number; willRetry: boolean };

  model_select: { model: Model<Api>; previousModel: Model<Api> | undefined; source: ModelSelectSource };
  thinking_level_select: { level: ThinkingLevel; previousLevel: ThinkingLevel };
  ui_prompt_start: UIPrompt;
  ui_prompt_end: UIPrompt;
}

/** What a handler may answer. The answer to any other event is ignored. */
export interface EventResults {
  project_trust: { trusted: "yes" | "no" | "undecided"; remember?: boolean };
  resources_discover: { skillPaths?: string[]; promptPaths?: string[]; themePaths?: string[] };
  session_before_switch: Cancel;
  session_before_fork: Cancel & { skipConversationRestore?: boolean };
  session_before_tree: Cancel & SummaryModel & Omit<NavigateTreeOptions, "summarize"> & { summary?: Summary };
  session_before_compact: Cancel & SummaryModel & { compaction?: CompactionResult };
  input: { action: "continue" | "handled" } | { action: "transform"; text: string; images?: ImageContent[] };
  user_bash: { operations?: BashOperations; result?: BashResult };
  before_agent_start: { message?: CustomMessageInput; systemPrompt?: string };
  message_end: { message?: AgentMessage };
  turn_end: BoundaryResult;
  agent_before_settle: BoundaryResult;
  tool_call: ToolCallEventResult;
  tool_result: ToolResultEventResult;
  context: { messages?: AgentMessage[] };
  context_with_system: { messages?: AgentMessage[] };
  before_provider_request: unknown;
  /** True repeats the request at once, on the model that is then selected. False gives up. */
  request_failed: { retry?: boolean };
}

export type EventName = keyof EventPayloads;
export type EventOf<Name extends EventName> = { type: Name } & EventPayloads[Name];
export type ResultOf<Name extends EventName> = Name extends keyof EventResults ? EventResults[Name] : undefined;
export type ExtensionEvent = Tagged<EventPayloads>;

// biome-ignore lint/suspicious/noConfusingVoidType: a handler with no return statement must fit
type Optional<Result> = Result | void;

export type ExtensionHandler<Event, Result = undefined> = (
  event: Event,
  ctx: ExtensionContext,
) => Optional<Result> | Promise<Optional<Result>>;
