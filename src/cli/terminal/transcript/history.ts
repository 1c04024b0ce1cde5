import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { Component } from "@earendil-works/pi-tui";
import { plainText } from "../../../base/plain-text.ts";
import type { AgentSession } from "../../../core/agent/session.ts";
import type { AgentMessage } from "../../../core/messages.ts";
import { parseSkillBlock } from "../../../core/prompts/skill-block.ts";
import { sessionEntryToContextMessages } from "../../../core/session/context.ts";
import type { SessionEntry } from "../../../core/session/entries.ts";
import { textOf } from "../../../ui/format.ts";
import type { ToolOutcome } from "../../../ui/messages/tool-execution.ts";
import { type BlockSource, entryBlock, messageBlocks, toolBlock } from "./blocks.ts";

const RECENT_ENTRIES = 200;

export const NOT_RUN: ToolOutcome = { content: [{ type: "text", text: "Did not finish" }], isError: true };

/** A saved conversation, turned into blocks from its end backwards and only as far as it is read. */
export interface History {
  readonly remaining: number;
  /** The blocks that come before those already taken. */
  take(messageCount: number): Component[];
}

export function readHistory(source: BlockSource): History {
  const entries = source.session.sessionManager.getBranch().slice();
  let remaining = entries.filter(({ type }) => type === "message").length;
  /** Going backwards, a result is met before its call. */
  const results = new Map<string, ToolResultMessage>();

  function blocksOf(message: AgentMessage): Component[] {
    if (message.role === "toolResult") results.set(message.toolCallId, message);
    const calls = message.role === "assistant" ? message.content.filter((part) => part.type === "toolCall") : [];
    const tools = calls.map((call) => {
      const block = toolBlock(source, call);
      block.setArgsComplete();
      block.markExecutionStarted();
      block.updateResult(results.get(call.id) ?? NOT_RUN);
      results.delete(call.id);
      return block;
    });
    return [...messageBlocks(source, message), ...tools];
  }

  return {
    get remaining() {
      return remaining;
    },
    take(messageCount) {
      const groups: Component[][] = [];
      // What precedes the first message comes with it.
      const left = remaining - messageCount;
      while (entries.length > 0 && (remaining > left || remaining === 0)) {
        const entry = entries.pop() as SessionEntry;
        if (entry.type === "message") remaining--;
        groups.push(
          entry.type === "custom"
            ? [entryBlock(source, entry)]
            : sessionEntryToContextMessages(entry).flatMap(blocksOf),
        );
      }
      return groups.reverse().flat();
    },
  };
}

/** The last things that the user said, oldest first. */
export function recentPrompts({ sessionManager }: AgentSession): string[] {
  const prompts: string[] = [];
  let entry = sessionManager.getLeafEntry();
  for (let seen = 0; entry && seen < RECENT_ENTRIES; seen++) {
    const text = entry.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : "";
    if (text && !parseSkillBlock(text)) prompts.unshift(plainText(text));
    entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
  }
  return prompts;
}
