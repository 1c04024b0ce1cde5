import type { AssistantMessage, SystemMessage, Usage } from "@earendil-works/pi-ai";
import type { AgentMessage, CustomMessage, MessageContent } from "../messages.ts";

export const CURRENT_SESSION_VERSION = 3;

/** The first line of a session file. It is not a node of the tree. */
export interface SessionHeader {
  type: "session";
  /** Absent in version 1. */
  version?: number;
  id: string;
  timestamp: string;
  cwd: string;
  /** The file that this session was forked from. */
  parentSession?: string;
}

export type NewSessionOptions = Partial<Pick<SessionHeader, "id" | "parentSession">>;

export interface SessionEntryBase<Type extends string = string> {
  type: Type;
  id: string;
  parentId: string | null;
  /** ISO 8601. */
  timestamp: string;
}

type Entry<Type extends string, Fields> = SessionEntryBase<Type> & Fields;

interface Summary<Details> {
  summary: string;
  details?: Details;
  /** What writing the summary cost. */
  usage?: Usage;
  /** Whether an extension wrote it. */
  fromHook?: boolean;
}

export type SessionMessageEntry = Entry<"message", { message: AgentMessage }>;
export type ThinkingLevelChangeEntry = Entry<"thinking_level_change", { thinkingLevel: string }>;
export type ModelChangeEntry = Entry<"model_change", { provider: string; modelId: string }>;
export type UsageEntry = Entry<"usage", { kind: string; provider: string; model: string; usage: Usage; note?: string }>;
export type LabelEntry = Entry<"label", { targetId: string; label: string | undefined }>;
export type SessionInfoEntry = Entry<"session_info", { name?: string }>;
export type BranchSummaryEntry<Details = unknown> = Entry<"branch_summary", Summary<Details> & { fromId: string }>;

/** Stands in for everything before `firstKeptEntryId`, which is the entry's own id when nothing is kept. */
export type CompactionEntry<Details = unknown> = Entry<
  "compaction",
  Summary<Details> & { firstKeptEntryId: string; tokensBefore: number; systemMessage?: SystemMessage }
>;

/** An extension's state, which the model never sees. */
export type CustomEntry<Data = unknown> = Entry<"custom", { customType: string; data?: Data }>;

export type CustomMessageEntry<Details = unknown> = Entry<
  "custom_message",
  Omit<CustomMessage<Details>, "role" | "timestamp">
>;

export type ContextEditableContent = MessageContent | AssistantMessage["content"];

/** Changes what the model sees of an earlier entry. A null replacement hides it. */
export type ContextEditEntry = Entry<
  "context_edit",
  { targetId: string; replacement: { content: ContextEditableContent } | null }
>;

/** A file may hold further types. They keep their place in the tree and add nothing to the context. */
export type SessionEntry =
  | BranchSummaryEntry
  | CompactionEntry
  | ContextEditEntry
  | CustomEntry
  | CustomMessageEntry
  | LabelEntry
  | ModelChangeEntry
  | SessionInfoEntry
  | SessionMessageEntry
  | ThinkingLevelChangeEntry
  | UsageEntry;

export type FileEntry = SessionHeader | SessionEntry;

export interface SessionTreeNode {
  entry: SessionEntry;
  children: SessionTreeNode[];
  label?: string;
  labelTimestamp?: string;
}

export interface SessionContext {
  messages: AgentMessage[];
  model: Pick<ModelChangeEntry, "provider" | "modelId"> | null;
  thinkingLevel: string;
}

export interface ProjectedSessionEntry {
  sourceEntry: SessionEntry;
  messages: AgentMessage[];
}

/** A context that also says which entry each message came from. */
export interface SessionProjection extends SessionContext {
  entries: ProjectedSessionEntry[];
}

/** A row of the session picker. */
export interface SessionInfo extends Pick<SessionHeader, "id" | "cwd"> {
  path: string;
  name?: string;
  parentSessionPath?: string;
  created: Date;
  modified: Date;
  messageCount: number;
  firstMessage: string;
  /** What the user and the model said, for searching. */
  allMessagesText: string;
}

export type SessionListProgress = (loaded: number, total: number, soFar?: readonly SessionInfo[]) => void;
