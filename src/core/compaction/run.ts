import type { Api, Model } from "@earendil-works/pi-ai";
import { modelsAreEqual } from "@earendil-works/pi-ai/models";
import { errorMessage, PierError } from "../../base/errors.ts";
import { abortWork, requireOpen, type SessionCore } from "../agent/core.ts";
import type { Turn } from "../agent/loop.ts";
import { requireUsableModel } from "../agent/model-choice.ts";
import { omitTurn } from "../agent/retry.ts";
import { modelReference } from "../models/provider-config.ts";
import type { CompactionEntry } from "../session/entries.ts";
import { fitToWindow, prepareCompaction, shouldCompact } from "./prepare.ts";
import { type Summarizer, summarizeForCompaction } from "./summarize.ts";
import { estimateAll, measureContext } from "./tokens.ts";
import type { CompactionPreparation, CompactionReason, CompactionResult, CompactionSettings } from "./types.ts";

type Purpose = { source: "compaction"; reason: CompactionReason } | { source: "branchSummary" };

async function summarizerOn(
  core: SessionCore,
  purpose: Purpose,
  signal: AbortSignal,
  model: Model<Api>,
): Promise<Summarizer> {
  await requireUsableModel(core, model);
  return {
    model,
    stream: core.agent.streamFunction,
    thinkingLevel: core.agent.state.thinkingLevel,
    options: { signal },
    retry: core.settings.getRetrySettings(),
    callbacks: {
      onRetryScheduled: (attempt, maxAttempts, delayMs, errorMessage) =>
        core.emit({ type: "summarization_retry_scheduled", attempt, maxAttempts, delayMs, errorMessage }),
      onRetryAttemptStart: () => core.emit({ type: "summarization_retry_attempt_start", ...purpose }),
      onRetryFinished: () => core.emit({ type: "summarization_retry_finished" }),
    },
  };
}

/** Has a summary written by the model that an extension prefers, and failing that by the session's own. */
export async function withSummarizer<Written>(
  core: SessionCore,
  { purpose, signal, preferred }: { purpose: Purpose; signal: AbortSignal; preferred?: Model<Api> },
  write: (summarizer: Summarizer) => Promise<Written>,
): Promise<Written> {
  const { model } = core.agent.state;
  if (preferred && !modelsAreEqual(preferred, model)) {
    try {
      return await write(await summarizerOn(core, purpose, signal, preferred));
    } catch (error) {
      if (signal.aborted || !model) throw error;
      const notice = `${modelReference(preferred)} failed (${errorMessage(error)}); using ${modelReference(model)}`;
      core.runner.getUIContext().notify(notice, "warning");
    }
  }
  return write(await summarizerOn(core, purpose, signal, model));
}

function currentSettings({ settings, agent: { state } }: SessionCore): CompactionSettings {
  return fitToWindow(settings.getCompactionSettings(state.model), state.model?.contextWindow);
}

function prepare(core: SessionCore, settings: CompactionSettings, isStrict = false): CompactionPreparation | undefined {
  const preparation = prepareCompaction(core.sessionManager.getBranch(), settings, { isStrict });
  return preparation && { ...preparation, tokensBefore: measureContext(core.transcript).tokens };
}

interface Attempt {
  reason: CompactionReason;
  preparation: CompactionPreparation | undefined;
  customInstructions?: string;
  /** Filled in as the attempt goes, for the report of its failure. */
  fromExtension?: boolean;
  aborted?: boolean;
}

async function obtainSummary(core: SessionCore, attempt: Attempt, signal: AbortSignal): Promise<CompactionResult> {
  const { reason, preparation, customInstructions } = attempt;
  if (!preparation)
    throw new PierError(
      "NOTHING_TO_COMPACT",
      "Nothing to compact: the conversation is still short, or was just compacted",
    );
  const answer = await core.runner.emit({
    type: "session_before_compact",
    ...{ preparation, customInstructions, reason, signal },
    branchEntries: core.sessionManager.getBranch(),
    willRetry: reason === "overflow",
  });
  attempt.aborted = answer?.cancel;
  attempt.fromExtension = answer?.compaction !== undefined;
  if (answer?.cancel) throw new PierError("COMPACTION_CANCELLED", "Compaction cancelled");
  if (!answer?.compaction) {
    const purpose = { source: "compaction", reason } as const;
    return withSummarizer(core, { purpose, signal, preferred: answer?.model }, (summarizer) =>
      summarizeForCompaction(preparation, summarizer, customInstructions),
    );
  }
  if (typeof answer.compaction.summary === "string") return answer.compaction;
  throw new PierError("SUMMARY_FAILED", "an extension supplied a compaction without a summary");
}

async function store(
  core: SessionCore,
  attempt: Attempt,
  signal: AbortSignal,
): Promise<[CompactionResult, CompactionEntry]> {
  const { sessionManager, transcript } = core;
  try {
    const result = await obtainSummary(core, attempt, signal);
    signal.throwIfAborted();
    const { summary, firstKeptEntryId, tokensBefore, details, usage } = result;
    const id = sessionManager.appendCompaction(
      summary,
      firstKeptEntryId,
      tokensBefore,
      details,
      attempt.fromExtension,
      usage,
    );
    return [
      { ...result, estimatedTokensAfter: estimateAll(transcript.messages) },
      sessionManager.getEntry(id) as CompactionEntry,
    ];
  } catch (error) {
    attempt.aborted ||= signal.aborted;
    throw signal.aborted ? new PierError("COMPACTION_CANCELLED", "Compaction cancelled") : error;
  }
}

/** Adds a summary to the session. The messages that it stands for stay in the file. */
async function runCompaction(core: SessionCore, attempt: Attempt): Promise<CompactionResult> {
  const { reason } = attempt;
  const willRetry = reason === "overflow";
  try {
    const result = await core.activity.during("compaction", async (signal) => {
      core.emit({ type: "compaction_start", reason });
      const [stored, compactionEntry] = await store(core, attempt, signal);
      const fromExtension = attempt.fromExtension === true;
      await core.runner.emit({ type: "session_compact", compactionEntry, fromExtension, reason, willRetry });
      return stored;
    });
    core.emit({ type: "compaction_end", reason, result, aborted: false, willRetry });
    return result;
  } catch (error) {
    const { aborted = false, fromExtension = false } = attempt;
    const failure = { reason, aborted, errorMessage: aborted ? undefined : errorMessage(error) };
    core.emit({ type: "compaction_end", ...failure, result: undefined, willRetry: false });
    await core.runner.emit({ type: "session_compact_failed", ...failure, willRetry, fromExtension });
    throw error;
  }
}

/** A failure has been announced by the time this gives false, and does not end the run. */
async function tryCompaction(
  core: SessionCore,
  reason: CompactionReason,
  preparation: CompactionPreparation,
): Promise<boolean> {
  return runCompaction(core, { reason, preparation }).then(
    () => true,
    () => false,
  );
}

export async function compactNow(core: SessionCore, customInstructions?: string): Promise<CompactionResult> {
  const { activity } = core;
  const arrived = activity.expect();
  try {
    while (!activity.isIdle) await (activity.is("reload") ? activity.until(() => activity.isIdle) : abortWork(core));
    requireOpen(core);
    const isCompacted = core.sessionManager.getLeafEntry()?.type === "compaction";
    const preparation = isCompacted ? undefined : prepare(core, currentSettings(core));
    return await runCompaction(core, { reason: "manual", preparation, customInstructions });
  } finally {
    arrived();
  }
}

export async function compactIfFull(core: SessionCore): Promise<void> {
  const settings = currentSettings(core);
  const { state, signal } = core.agent;
  if (signal?.aborted || !shouldCompact(measureContext(core.transcript).tokens, state.model.contextWindow, settings))
    return;
  const preparation = prepare(core, settings);
  if (preparation) await tryCompaction(core, "threshold", preparation);
}

/** Makes room after a request that did not fit. True when it is worth repeating. */
export async function compactAfterOverflow(core: SessionCore, failed: Turn): Promise<boolean> {
  const configured = currentSettings(core);
  // The model has shown that it holds less than we thought, so keeping the usual amount may free nothing.
  const half = Math.floor(estimateAll(core.transcript.messages.filter(({ role }) => role !== "system")) / 2);
  const settings = { ...configured, keepRecentTokens: Math.min(configured.keepRecentTokens, half) };
  const beforeFailure = core.sessionManager.getBranch(core.transcript.entryIdOf(failed.message)).slice(0, -1);
  if (!settings.enabled || !prepareCompaction(beforeFailure, settings, { isStrict: true })) return false;
  omitTurn(core, failed);
  const preparation = prepare(core, settings, true);
  return preparation !== undefined && tryCompaction(core, "overflow", preparation);
}
