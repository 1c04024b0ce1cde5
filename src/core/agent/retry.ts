import { setTimeout as sleep } from "node:timers/promises";
import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai/utils/overflow";
import { isRetryableAssistantError, retryDelayMs } from "@earendil-works/pi-ai/utils/retry";
import { announceEntry, type SessionCore } from "./core.ts";
import type { Turn } from "./loop.ts";

/** However often handlers ask for another try, a run of failures ends here. */
const MAX_REQUESTED_RETRIES = 25;

export interface RetryState {
  /** How many retries the current run of failures has had. */
  attempt: number;
  /** Those of them that a `request_failed` handler asked for, which do not use up the user's allowance. */
  requested: number;
  /** Of the latest response. */
  responseHeaders?: Record<string, string>;
  /** Set from the end of a failed run until its retry begins. */
  plannedDelayMs?: number;
}

/** How long the server asked us to stay away. `Retry-After` holds seconds or a date. */
export function serverDelayMs(headers: Record<string, string> = {}): number {
  const after = headers["retry-after"] ?? "";
  const delays = [
    Number.parseFloat(headers["retry-after-ms"] ?? ""),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return Math.max(0, delays.find(Number.isFinite) ?? 0);
}

/** Undefined when the failure is not worth another try. */
function backoffMs({ settings, retry }: SessionCore, reply: AssistantMessage): number | undefined {
  const policy = settings.getRetrySettings();
  const attempt = retry.attempt - retry.requested + 1;
  if (!policy.enabled || attempt > policy.maxRetries || !isRetryableAssistantError(reply)) return undefined;
  const asked = serverDelayMs(retry.responseHeaders);
  // Coming back sooner than asked would only fail again.
  if (asked > (settings.getProviderRetrySettings().maxRetryDelayMs || Number.POSITIVE_INFINITY)) return undefined;
  const jitter = 1 - Math.random() / 4;
  return Math.ceil(Math.max(asked, retryDelayMs(policy, attempt) * jitter));
}

/** Decides, with the extensions, whether the request that gave `reply` is made again. Overflow is compaction's case. */
export async function planRetry(core: SessionCore, reply: AssistantMessage | undefined): Promise<boolean> {
  const { retry, runner, agent } = core;
  retry.plannedDelayMs = undefined;
  if (reply?.stopReason !== "error" || agent.signal?.aborted || isContextOverflow(reply)) return false;
  let delayMs = backoffMs(core, reply);
  for (const subscriber of runner.subscribers("request_failed")) {
    const event = { message: reply, attempt: retry.attempt + 1, willRetry: delayMs !== undefined };
    const wish = (await runner.call<"request_failed">(subscriber, { type: "request_failed", ...event }))?.retry;
    if (wish === undefined) continue;
    delayMs = wish && retry.requested < MAX_REQUESTED_RETRIES ? 0 : undefined;
    if (delayMs === 0) retry.requested++;
    break;
  }
  retry.plannedDelayMs = delayMs;
  return delayMs !== undefined;
}

/** Takes a turn out of the model's context. It stays in the session. */
export function omitTurn(core: SessionCore, { message, toolResults }: Turn): void {
  for (const omitted of [message, ...toolResults]) {
    announceEntry(core, core.sessionManager.appendContextEdit(core.transcript.entryIdOf(omitted), null));
  }
}

export function endRetries(core: SessionCore, finalError?: string): void {
  const { attempt } = core.retry;
  Object.assign(core.retry, { attempt: 0, requested: 0, plannedDelayMs: undefined });
  if (attempt > 0) core.emit({ type: "auto_retry_end", success: finalError === undefined, attempt, finalError });
}

/** Waits out a planned retry. False when there is none, or when it is cancelled. */
export async function awaitRetry(core: SessionCore, turn: Turn): Promise<boolean> {
  const { retry, settings, activity } = core;
  const { plannedDelayMs: delayMs } = retry;
  const { errorMessage = "unknown error" } = turn.message;
  if (delayMs === undefined) {
    endRetries(core, errorMessage);
    return false;
  }
  return activity.during("retry", async (signal) => {
    const maxAttempts = settings.getRetrySettings().maxRetries + retry.requested;
    core.emit({ type: "auto_retry_start", attempt: ++retry.attempt, maxAttempts, delayMs, errorMessage });
    const waited = await sleep(delayMs, true, { signal }).catch(() => false);
    if (waited) omitTurn(core, turn);
    else endRetries(core, "Retry cancelled");
    return waited;
  });
}
