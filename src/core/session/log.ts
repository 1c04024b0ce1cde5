import type { Message, Usage } from "@earendil-works/pi-ai";
import { getCurrentSystemMessage } from "@earendil-works/pi-ai/utils/transcript";
import { PierError } from "../../base/errors.ts";
import type { BashExecutionMessage, CustomMessage, MessageContent } from "../messages.ts";
import { isEditable, sessionEntryToContextMessages } from "./context.ts";
import type { ContextEditEntry, SessionEntry, SessionEntryBase, UsageEntry } from "./entries.ts";
import { randomHex } from "./format.ts";
import { SessionTree } from "./tree.ts";

type EntryOf<Type> = Extract<SessionEntry, { type: Type }>;

/** The ways to add to a tree. Each new entry becomes the leaf, and all but `appendUsage` return its id. */
export abstract class SessionLog extends SessionTree {
  /** Called before the entry joins the tree, so that a failure leaves memory and disk alike. */
  protected abstract store(entry: SessionEntry): void;

  private newId(): string {
    const id = randomHex(8);
    return this.byId.has(id) ? this.newId() : id;
  }

  private append<Type extends SessionEntry["type"]>(
    type: Type,
    fields: Omit<EntryOf<Type>, keyof SessionEntryBase>,
    { id = this.newId(), parentId = this.leafId }: Partial<SessionEntryBase> = {},
  ): EntryOf<Type> {
    const entry = { type, id, parentId, timestamp: new Date().toISOString(), ...fields } as unknown as EntryOf<Type>;
    this.store(entry);
    this.index(entry);
    this.leafId = id;
    return entry;
  }

  appendMessage(message: Message | CustomMessage | BashExecutionMessage): string {
    return this.append("message", { message }).id;
  }

  appendThinkingLevelChange(thinkingLevel: string): string {
    return this.append("thinking_level_change", { thinkingLevel }).id;
  }

  appendModelChange(provider: string, modelId: string): string {
    return this.append("model_change", { provider, modelId }).id;
  }

  appendUsage(kind: string, provider: string, model: string, usage: Usage, note?: string): UsageEntry {
    return this.append("usage", { kind, provider, model, usage, note });
  }

  /** With a null `firstKept`, the summary replaces everything. The prompt and tools in force are stored with it. */
  appendCompaction<Details = unknown>(
    summary: string,
    firstKept: string | null,
    tokensBefore: number,
    details?: Details,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    const id = this.newId();
    const current = getCurrentSystemMessage(this.buildSessionContext().messages);
    const systemMessage = current && { ...current, timestamp: Date.now() };
    const fields = {
      summary,
      firstKeptEntryId: firstKept ?? id,
      tokensBefore,
      details,
      usage,
      fromHook,
      systemMessage,
    };
    return this.append("compaction", fields, { id }).id;
  }

  appendCustomEntry(customType: string, data?: unknown): string {
    return this.append("custom", { customType, data }).id;
  }

  appendCustomMessageEntry<Details = unknown>(
    customType: string,
    content: MessageContent,
    display: boolean,
    details?: Details,
  ): string {
    return this.append("custom_message", { customType, content, display, details }).id;
  }

  appendSessionInfo(name: string): string {
    return this.append("session_info", { name: name.replace(/[\r\n]+/g, " ").trim() }).id;
  }

  /** An empty or missing label clears it. */
  appendLabelChange(targetId: string, label: string | undefined): string {
    return this.append("label", { targetId: this.requireEntry(targetId).id, label }).id;
  }

  appendContextEdit(targetId: string, replacement: ContextEditEntry["replacement"]): string {
    const target = this.requireEntry(targetId);
    const [message] = sessionEntryToContextMessages(target);
    if (!message || !isEditable(message) || !this.getBranch().includes(target)) {
      throw new PierError("BAD_CONTEXT_EDIT", `entry ${targetId} is not an editable message on the current branch`);
    }
    if (replacement !== null && typeof replacement.content !== "string" && !Array.isArray(replacement.content)) {
      throw new PierError(
        "BAD_CONTEXT_EDIT",
        "a replacement is null, or has text or a list of blocks as its `content`",
      );
    }
    return this.append("context_edit", { targetId, replacement }).id;
  }

  /** Moves to `parentId` (null for a new root) and records there what happened on the branch that is left. */
  branchWithSummary(
    parentId: string | null,
    summary: string,
    details?: unknown,
    fromHook?: boolean,
    usage?: Usage,
  ): string {
    if (parentId !== null) this.requireEntry(parentId);
    const fromId = this.leafId ?? "root";
    return this.append("branch_summary", { fromId, summary, details, usage, fromHook }, { parentId }).id;
  }
}
