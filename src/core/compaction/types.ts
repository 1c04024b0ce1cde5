import type { Usage } from "@earendil-works/pi-ai";
import type { AgentMessage } from "../messages.ts";

export type CompactionReason = "manual" | "threshold" | "overflow";

export interface CompactionSettings {
  enabled: boolean;
  /** Room left for the reply. */
  reserveTokens: number;
  /** How much of the newest conversation stays word for word. */
  keepRecentTokens: number;
}

export type FileOperations = Record<"read" | "written" | "edited", Set<string>>;

/** Where the conversation will be cut, and what a summary must cover. */
export interface CompactionPreparation {
  settings: CompactionSettings;
  tokensBefore: number;
  previousSummary?: string;
  messagesToSummarize: AgentMessage[];
  /** Whether the cut falls inside a task. Its part before the cut is `turnPrefixMessages`. */
  isSplitTurn: boolean;
  turnPrefixMessages: AgentMessage[];
  firstKeptEntryId: string;
  fileOps: FileOperations;
}

export interface Summary<Details = unknown> {
  summary: string;
  details?: Details;
  usage?: Usage;
}

export interface CompactionResult<Details = unknown> extends Summary<Details> {
  firstKeptEntryId: string;
  tokensBefore: number;
  estimatedTokensAfter?: number;
}
