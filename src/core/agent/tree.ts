import { contentText } from "@earendil-works/pi-ai/utils/text";
import { PierError } from "../../base/errors.ts";
import { collectEntriesForBranchSummary, summarizeBranch } from "../compaction/branch-summary.ts";
import { withSummarizer } from "../compaction/run.ts";
import type { NavigateTreeOptions, TreePreparation } from "../extensions/types.ts";
import { sessionEntryToContextMessages } from "../session/context.ts";
import type { BranchSummaryEntry, SessionEntry } from "../session/entries.ts";
import { requireIdle, type SessionCore } from "./core.ts";
import { restoreTools } from "./session-tools.ts";

interface TreeNavigationTarget {
  newLeafId: string | null;
  editorText?: string;
}

export interface NavigationResult {
  cancelled: boolean;
  aborted?: boolean;
  editorText?: string;
  summaryEntry?: BranchSummaryEntry;
}

/** Going to a prompt means going to just before it, with its text ready to be edited. */
function resolveTreeNavigationTarget(entry: SessionEntry): TreeNavigationTarget {
  const [prompt] = sessionEntryToContextMessages(entry);
  return prompt?.role === "user" || prompt?.role === "custom"
    ? { newLeafId: entry.parentId, editorText: contentText(prompt.content, "") }
    : { newLeafId: entry.id };
}

interface Move extends NavigationResult {
  fromExtension?: boolean;
}

async function move(
  core: SessionCore,
  target: SessionEntry,
  options: NavigateTreeOptions,
  signal: AbortSignal,
): Promise<Move> {
  const { sessionManager, runner } = core;
  const { summarize = false, ...wishes } = options;
  const { newLeafId, editorText } = resolveTreeNavigationTarget(target);
  const oldLeafId = sessionManager.getLeafId();
  const { entries, commonAncestorId } = collectEntriesForBranchSummary(sessionManager, oldLeafId, newLeafId);
  const preparation: TreePreparation = {
    ...{ targetId: target.id, oldLeafId, commonAncestorId, ...wishes },
    entriesToSummarize: entries,
    userWantsSummary: summarize,
  };
  const answer = await runner.emit({ type: "session_before_tree", preparation, signal });
  if (answer?.cancel) return { cancelled: true };

  const { label = options.label, ...instructions } = { ...wishes, ...answer };
  let summary = summarize ? answer?.summary : undefined;
  const fromExtension = summary !== undefined;
  try {
    if (summarize && !summary) {
      const purpose = { source: "branchSummary" } as const;
      const { reserveTokens } = core.settings.getBranchSummarySettings();
      summary = await withSummarizer(core, { purpose, signal, preferred: answer?.model }, (summarizer) =>
        summarizeBranch(entries, { ...summarizer, reserveTokens }, instructions),
      );
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
  if (signal.aborted) return { cancelled: true, aborted: true };

  const summaryId =
    summary &&
    sessionManager.branchWithSummary(newLeafId, summary.summary, summary.details, fromExtension, summary.usage);
  if (!summaryId && newLeafId === null) sessionManager.resetLeaf();
  else if (!summaryId && newLeafId) sessionManager.branch(newLeafId);
  if (label) sessionManager.appendLabelChange(summaryId ?? target.id, label);
  const summaryEntry = summaryId ? (sessionManager.getEntry(summaryId) as BranchSummaryEntry) : undefined;
  return { cancelled: false, editorText, summaryEntry, fromExtension: summary && fromExtension };
}

/** Moves to another point of the conversation's tree. Nothing is erased. */
export async function navigateTree(
  core: SessionCore,
  targetId: string,
  options: NavigateTreeOptions = {},
): Promise<NavigationResult> {
  const { sessionManager, activity, runner } = core;
  requireIdle(core, "move to another branch");
  const oldLeafId = sessionManager.getLeafId();
  const target = sessionManager.getEntry(targetId);
  if (!target)
    throw new PierError("ENTRY_NOT_FOUND", `this session has no entry ${targetId}`, {
      hint: "/tree shows its entries",
    });
  if (resolveTreeNavigationTarget(target).newLeafId === oldLeafId && targetId === oldLeafId)
    return { cancelled: false };

  const { fromExtension, ...result } = await activity.during("navigation", (signal) =>
    move(core, target, options, signal),
  );
  if (result.cancelled) return result;
  restoreTools(core);
  const newLeafId = sessionManager.getLeafId();
  await runner.emit({ type: "session_tree", newLeafId, oldLeafId, summaryEntry: result.summaryEntry, fromExtension });
  return result;
}
