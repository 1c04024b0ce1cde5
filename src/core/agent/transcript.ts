import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import { type AgentMessage, convertToLlm } from "../messages.ts";
import { sessionEntryToContextMessages } from "../session/context.ts";
import type { SessionEntry } from "../session/entries.ts";
import type { SessionManager } from "../session/manager.ts";

/** Whether an entry changes what came before it in the model's context. */
export function rewritesContext({ type }: SessionEntry): boolean {
  return type === "compaction" || type === "context_edit";
}

/**
 * The messages that the model sees. The session is the only record; this follows its leaf, and in an ordinary turn
 * looks at the new entries alone.
 */
export class Transcript {
  private readonly manager: SessionManager;
  private readonly entryIds = new WeakMap<AgentMessage, string>();
  private known: AgentMessage[] = [];
  private knownLeaf: string | null = null;

  constructor(manager: SessionManager) {
    this.manager = manager;
  }

  /** The same array for as long as the conversation only grows. */
  get messages(): AgentMessage[] {
    const leaf = this.manager.getLeafId();
    if (leaf === this.knownLeaf) return this.known;
    const added = this.entriesSinceKnownLeaf();
    if (added) for (const entry of added) this.known.push(...sessionEntryToContextMessages(entry));
    else this.known = this.manager.buildSessionContext().messages;
    this.knownLeaf = leaf;
    return this.known;
  }

  /** Newest first. */
  *walkBack(): Generator<SessionEntry> {
    let entry = this.manager.getLeafEntry();
    // The count ends the walk in an edited file that holds a cycle.
    for (let left = this.manager.getEntryCount(); entry && left > 0; left--) {
      yield entry;
      entry = entry.parentId === null ? undefined : this.manager.getEntry(entry.parentId);
    }
  }

  private entriesSinceKnownLeaf(): SessionEntry[] | undefined {
    const added: SessionEntry[] = [];
    for (const entry of this.walkBack()) {
      if (entry.id === this.knownLeaf) return added.reverse();
      if (rewritesContext(entry)) break;
      added.push(entry);
    }
    return undefined;
  }

  append(message: AgentMessage): void {
    if (message.role === "branchSummary" || message.role === "compactionSummary") {
      for (const plain of convertToLlm([message])) this.append(plain);
      return;
    }
    const id =
      message.role === "custom"
        ? this.manager.appendCustomMessageEntry(message.customType, message.content, message.display, message.details)
        : this.manager.appendMessage(message);
    this.entryIds.set(message, id);
  }

  /** The entry of a message that `append` stored. */
  entryIdOf(message: AssistantMessage | ToolResultMessage): string {
    return this.entryIds.get(message) ?? "";
  }

  /** Makes `messages` the conversation, as a new branch from the root. */
  replace(messages: AgentMessage[]): void {
    if (JSON.stringify(messages) === JSON.stringify(this.messages)) return;
    const replacement = [...messages];
    this.manager.resetLeaf();
    for (const message of replacement) this.append(message);
  }
}
