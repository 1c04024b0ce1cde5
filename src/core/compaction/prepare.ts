import type { AgentMessage } from "../messages.ts";
import { buildSessionProjection, getLatestCompactionEntry, sessionEntryToContextMessages } from "../session/context.ts";
import type { SessionEntry } from "../session/entries.ts";
import { collectFileOperations } from "./files.ts";
import { estimateContextTokens, estimateTokens } from "./tokens.ts";
import type { CompactionPreparation, CompactionSettings } from "./types.ts";

export const DEFAULT_COMPACTION_SETTINGS: CompactionSettings = {
  enabled: true,
  reserveTokens: 16_384,
  keepRecentTokens: 20_000,
};

/** Settings made for a large model would leave a small one forever full, with nothing old enough to summarise. */
export function fitToWindow(settings: CompactionSettings, contextWindow: number): CompactionSettings {
  if (!(contextWindow > 0)) return settings;
  const reserveTokens = settings.reserveTokens < contextWindow ? settings.reserveTokens : Math.floor(contextWindow / 4);
  const room = contextWindow - reserveTokens;
  const keepRecentTokens = settings.keepRecentTokens < room ? settings.keepRecentTokens : Math.floor(room / 2);
  return { ...settings, reserveTokens, keepRecentTokens };
}

export function shouldCompact(tokens: number, contextWindow: number, settings: CompactionSettings): boolean {
  return settings.enabled && contextWindow > 0 && tokens > contextWindow - settings.reserveTokens;
}

function startsTask({ role }: AgentMessage): boolean {
  return role === "user" || role === "custom" || role === "bashExecution" || role === "branchSummary";
}

/** The index of the prompt whose task holds `entries[index]`, not before `first`, or -1. */
export function findTurnStartIndex(entries: SessionEntry[], index: number, first: number): number {
  return entries.findLastIndex(
    (entry, at) => at >= first && at <= index && sessionEntryToContextMessages(entry).some(startsTask),
  );
}

/** The index of the first message to keep. It is never a tool result, which must stay with its call. */
export function findCut(messages: AgentMessage[], keepRecentTokens: number, isStrict: boolean): number {
  let kept = 0;
  const crossing = messages.findLastIndex((message) => {
    kept += estimateTokens(message);
    return kept >= keepRecentTokens;
  });
  // The message that crosses the allowance stays, unless that leaves nothing to summarise.
  const limit = isStrict || crossing === 0 ? crossing + 1 : crossing;
  const next = messages.findIndex(({ role }, index) => index >= limit && role !== "toolResult");
  return next === -1 ? messages.findLastIndex(({ role }) => role !== "toolResult") : next;
}

/**
 * Divides a branch into what a summary replaces and what stays. Undefined when all of it would stay.
 * With `isStrict`, a large message that only partly fits the allowance is summarised too.
 */
export function prepareCompaction(
  branch: SessionEntry[],
  settings: CompactionSettings,
  { isStrict = false } = {},
): CompactionPreparation | undefined {
  const projection = buildSessionProjection(branch);
  const conversation = projection.entries.flatMap(({ sourceEntry, messages }) =>
    messages
      .filter(({ role }) => role !== "system" && role !== "compactionSummary")
      .map((message) => ({ id: sourceEntry.id, message })),
  );
  const messages = conversation.map(({ message }) => message);
  const cut = findCut(messages, settings.keepRecentTokens, isStrict);
  const firstKept = conversation[cut];
  if (cut <= 0 || !firstKept) return undefined;

  const taskStart = messages.slice(0, cut + 1).findLastIndex(startsTask);
  const split = taskStart === -1 ? cut : taskStart;
  const previous = getLatestCompactionEntry(branch);
  return {
    settings,
    firstKeptEntryId: firstKept.id,
    messagesToSummarize: messages.slice(0, split),
    turnPrefixMessages: messages.slice(split, cut),
    isSplitTurn: split < cut,
    tokensBefore: estimateContextTokens(projection.messages).tokens,
    previousSummary: previous?.summary,
    fileOps: collectFileOperations(messages.slice(0, cut), previous ? [previous] : []),
  };
}
