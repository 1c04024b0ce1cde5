import type { AgentMessage } from "../messages.ts";
import type { CompactionEntry, ContextEditEntry, SessionContext, SessionEntry, SessionProjection } from "./entries.ts";

type EntriesById = ReadonlyMap<string, SessionEntry>;

/** The entries from a root down to `leafId`. */
export function pathTo(leafId: string | null, byId: EntriesById): SessionEntry[] {
  const path = new Set<SessionEntry>();
  let entry = leafId === null ? undefined : byId.get(leafId);
  // An edited file may hold a cycle.
  while (entry && !path.has(entry)) {
    path.add(entry);
    entry = entry.parentId === null ? undefined : byId.get(entry.parentId);
  }
  return [...path].reverse();
}

function activePath(entries: SessionEntry[], leafId?: string | null, known?: EntriesById): SessionEntry[] {
  if (leafId === null) return [];
  const byId = known ?? new Map(entries.map((entry) => [entry.id, entry]));
  return pathTo(leafId !== undefined && byId.has(leafId) ? leafId : (entries.at(-1)?.id ?? null), byId);
}

export function getLatestCompactionEntry(entries: SessionEntry[]): CompactionEntry | null {
  return entries.findLast((entry) => entry.type === "compaction") ?? null;
}

function applyCompaction(path: SessionEntry[]): SessionEntry[] {
  const compaction = getLatestCompactionEntry(path);
  if (!compaction) return path;
  const position = path.lastIndexOf(compaction);
  const firstKept = path.findIndex((entry) => entry.id === compaction.firstKeptEntryId);
  const kept = path
    .slice(firstKept === -1 ? position : firstKept, position)
    .filter((entry) => entry.type !== "message" || entry.message.role !== "system");
  return [compaction, ...kept, ...path.slice(position + 1)];
}

/** The branch that ends at `leafId` (by default the last entry), less what its latest compaction replaced. */
export function buildContextEntries(
  entries: SessionEntry[],
  leafId?: string | null,
  byId?: EntriesById,
): SessionEntry[] {
  return applyCompaction(activePath(entries, leafId, byId));
}

export function sessionEntryToContextMessages(entry: SessionEntry): AgentMessage[] {
  if (entry.type === "message") return [entry.message];
  const timestamp = Date.parse(entry.timestamp);
  switch (entry.type) {
    case "custom_message": {
      const { customType, content, display, details } = entry;
      return [{ role: "custom", customType, content, display, details, timestamp }];
    }
    case "branch_summary":
      return entry.summary ? [{ role: "branchSummary", summary: entry.summary, fromId: entry.fromId, timestamp }] : [];
    case "compaction": {
      const { summary, tokensBefore, systemMessage } = entry;
      return [
        ...(systemMessage ? [systemMessage] : []),
        { role: "compactionSummary", summary, tokensBefore, timestamp },
      ];
    }
    default:
      return [];
  }
}

export function isEditable({ role }: AgentMessage): boolean {
  return role === "user" || role === "assistant" || role === "toolResult" || role === "custom";
}

function projectContextEntry(entry: SessionEntry, edit: ContextEditEntry | undefined): AgentMessage[] {
  if (!edit) return sessionEntryToContextMessages(entry);
  if (!edit.replacement) return [];
  const { content } = edit.replacement;
  return sessionEntryToContextMessages(entry).map((message) => {
    if (!isEditable(message)) return message;
    const needsBlocks = typeof content === "string" && (message.role === "assistant" || message.role === "toolResult");
    return { ...message, content: needsBlocks ? [{ type: "text", text: content }] : content } as AgentMessage;
  });
}

/** Searches from the end, so that the old messages of a large session stay on disk. */
function latestModel(path: SessionEntry[]): SessionContext["model"] {
  for (const entry of path.toReversed()) {
    if (entry.type === "model_change") return { provider: entry.provider, modelId: entry.modelId };
    if (entry.type === "message" && entry.message.role === "assistant") {
      return { provider: entry.message.provider, modelId: entry.message.model };
    }
  }
  return null;
}

export function buildSessionProjection(
  entries: SessionEntry[],
  leafId?: string | null,
  byId?: EntriesById,
): SessionProjection {
  const path = activePath(entries, leafId, byId);
  const selected = applyCompaction(path);
  const edits = new Map<string, ContextEditEntry>();
  for (const entry of selected) if (entry.type === "context_edit") edits.set(entry.targetId, entry);
  const projected = selected.map((sourceEntry, index) => {
    // The latest summary comes first, and covers any older one among the kept entries.
    const isSuperseded = sourceEntry.type === "compaction" && index > 0;
    return { sourceEntry, messages: isSuperseded ? [] : projectContextEntry(sourceEntry, edits.get(sourceEntry.id)) };
  });
  return {
    entries: projected,
    messages: projected.flatMap(({ messages }) => messages),
    thinkingLevel: path.findLast((entry) => entry.type === "thinking_level_change")?.thinkingLevel ?? "off",
    model: latestModel(path),
  };
}

export function buildSessionContext(
  entries: SessionEntry[],
  leafId?: string | null,
  byId?: EntriesById,
): SessionContext {
  const { messages, thinkingLevel, model } = buildSessionProjection(entries, leafId, byId);
  return { messages, thinkingLevel, model };
}
