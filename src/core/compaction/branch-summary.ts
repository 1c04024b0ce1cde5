import type { NavigateTreeOptions } from "../extensions/types.ts";
import { sessionEntryToContextMessages } from "../session/context.ts";
import type { SessionEntry } from "../session/entries.ts";
import type { ReadonlySessionManager } from "../session/manager.ts";
import { collectFileOperations, type FileLists, withFileLists } from "./files.ts";
import { HANDOVER_FORM, type Summarizer, summarize, withFocus } from "./summarize.ts";
import type { Summary } from "./types.ts";

const TASK = `The user is leaving this branch of the conversation to try another way. Write notes on what it did and found.\n${HANDOVER_FORM}`;

/** The entries of the old branch that the new one does not share. */
export function collectEntriesForBranchSummary(
  session: Pick<ReadonlySessionManager, "getBranch">,
  oldLeafId: string | null,
  newLeafId: string | null,
): { entries: SessionEntry[]; commonAncestorId: string | null } {
  const leaving = oldLeafId ? session.getBranch(oldLeafId) : [];
  const shared = new Set(newLeafId ? session.getBranch(newLeafId) : []);
  const fork = leaving.findLastIndex((entry) => shared.has(entry));
  return { entries: leaving.slice(fork + 1), commonAncestorId: leaving[fork]?.id ?? null };
}

/** Undefined when nothing was said on the branch. */
export async function summarizeBranch(
  entries: SessionEntry[],
  summarizer: Summarizer,
  { customInstructions, replaceInstructions }: NavigateTreeOptions,
): Promise<Summary<FileLists> | undefined> {
  const messages = entries.flatMap(sessionEntryToContextMessages).filter(({ role }) => role !== "system");
  if (messages.length === 0) return undefined;
  const task = replaceInstructions && customInstructions ? customInstructions : withFocus(TASK, customInstructions);
  return withFileLists(await summarize(messages, summarizer, task), collectFileOperations(messages, entries));
}
