import type { AssistantMessage } from "@earendil-works/pi-ai";
import { estimateContextTokens } from "../compaction/tokens.ts";
import { reportFailure } from "../extensions/lifetime.ts";
import type {
  AgentActivityOutcome,
  BoundaryContextPreview,
  BoundaryState,
  EventOf,
  Extension,
  SessionBoundaryDraft,
} from "../extensions/types.ts";
import { type AgentMessage, convertToLlm } from "../messages.ts";
import { SessionManager } from "../session/manager.ts";
import { announceEntry, type SessionCore } from "./core.ts";
import { customMessage } from "./custom-message.ts";

type BoundaryName = "turn_end" | "agent_before_settle";
type BoundaryEvent = {
  [Name in BoundaryName]: Omit<EventOf<Name>, Exclude<keyof BoundaryState, "outcome">>;
}[BoundaryName];

export function outcomeOf({ stopReason }: AssistantMessage): AgentActivityOutcome {
  return stopReason === "error" || stopReason === "aborted" ? stopReason : "completed";
}

function appendDraft(manager: SessionManager, draft: SessionBoundaryDraft): string {
  switch (draft.type) {
    case "custom":
      return manager.appendCustomEntry(draft.customType, draft.data);
    case "custom_message": {
      const { customType, content, display, details } = customMessage(draft);
      return manager.appendCustomMessageEntry(customType, content, display, details);
    }
    case "context_edit":
      return manager.appendContextEdit(draft.targetId, draft.replacement);
    case "compaction": {
      const { tokens } = estimateContextTokens(manager.buildSessionContext().messages);
      return manager.appendCompaction(draft.summary, draft.firstKeptEntryId, tokens, draft.details, true, draft.usage);
    }
    default:
      throw new Error(
        `${JSON.stringify((draft as { type?: unknown })?.type)} is not a kind of entry that can be proposed`,
      );
  }
}

/** A scratch copy of the branch with the drafts added. Throws if one of them is not valid. */
function rehearse({ sessionManager, cwd }: SessionCore, drafts: SessionBoundaryDraft[]): SessionManager {
  if (drafts.length === 0) return sessionManager;
  const scratch = SessionManager.inMemory(cwd, undefined, [sessionManager.getHeader(), ...sessionManager.getBranch()]);
  for (const draft of drafts) appendDraft(scratch, draft);
  return scratch;
}

function awaitsReply(core: SessionCore, messages: AgentMessage[]): boolean {
  const last = convertToLlm([...messages, ...core.asides]).findLast(({ role }) => role !== "system");
  return core.agent.hasQueuedMessages() || (last !== undefined && last.role !== "assistant");
}

function preview(core: SessionCore, drafts: SessionBoundaryDraft[]): BoundaryContextPreview {
  const { entries, messages } = rehearse(core, drafts).buildSessionProjection();
  return {
    contextEntries: entries,
    contextMessages: messages,
    llmMessages: convertToLlm(messages),
    pendingMessages: [...core.asides, ...core.agent.peekQueuedMessages()],
    canContinue: awaitsReply(core, messages),
  };
}

/** Lets handlers add entries at the end of a turn or a run. True when they want another request, and one can be made. */
export async function runBoundary(core: SessionCore, base: BoundaryEvent): Promise<boolean> {
  let entries: SessionBoundaryDraft[] = [];
  let continuer: Extension | undefined;
  for (const subscriber of core.runner.subscribers(base.type)) {
    let context: BoundaryContextPreview | undefined;
    const accepted = entries;
    const event = {
      ...base,
      entries: [...accepted],
      continue: continuer !== undefined,
      // Few handlers look, and building it walks the whole conversation.
      get context() {
        context ??= preview(core, accepted);
        return context;
      },
    };
    const answer = await core.runner.call<BoundaryName>(subscriber, event);
    try {
      if (answer?.entries) rehearse(core, answer.entries);
      entries = answer?.entries ?? entries;
      if (answer?.continue !== undefined) continuer = answer.continue ? subscriber.extension : undefined;
    } catch (error) {
      reportFailure(subscriber.extension, base.type, error);
    }
  }
  for (const draft of entries) announceEntry(core, appendDraft(core.sessionManager, draft));
  if (!continuer || (base.type === "turn_end" && base.outcome !== "completed")) return false;
  if (awaitsReply(core, core.transcript.messages)) return true;
  reportFailure(continuer, base.type, "`continue` needs something to reply to: propose a custom_message with it");
  return false;
}
