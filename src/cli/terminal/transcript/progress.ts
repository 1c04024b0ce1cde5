import { TruncatedText } from "@earendil-works/pi-tui";
import type { AgentSession } from "../../../core/agent/session.ts";
import type { AgentSessionEvent, RetryNotice } from "../../../core/agent/session-types.ts";
import { LiveText } from "../../../ui/components/live-text.ts";
import { excerpt } from "../../../ui/format.ts";
import { hintRow } from "../../../ui/key-hints.ts";
import { theme } from "../../../ui/theme/active.ts";
import type { View } from "../app.ts";
import { notify } from "../screen/notices.ts";
import type { Screen } from "../screen/screen.ts";

export function showQueue({ regions }: Screen, steering: readonly string[], followUp: readonly string[]): void {
  const row = (label: string) => (text: string) =>
    new TruncatedText(`${theme.fg("accent", label)} ${theme.fg("muted", excerpt(text))}`, 1, 0);
  const rows = [...steering.map(row("Steering:")), ...followUp.map(row("Follow-up:"))];
  const hint = new LiveText(() => hintRow([["app.message.dequeue", "to edit"]]));
  regions.queue.children = rows.length > 0 ? [new TruncatedText(""), ...rows, hint] : [];
}

function describeRetry({ attempt, maxAttempts, delayMs }: RetryNotice): string {
  return `Retry ${attempt} of ${maxAttempts} in ${Math.ceil(delayMs / 1000)} s`;
}

/** Returns the listener that shows what a session is busy with, and what is waiting for it. */
export function showProgress({ screen, activity }: View, session: AgentSession): (event: AgentSessionEvent) => void {
  return (event) => {
    switch (event.type) {
      case "agent_start":
        activity.set("retry", undefined);
        activity.set("turn", "Working");
        if (session.settingsManager.getShowTerminalProgress()) screen.terminal.setProgress(true);
        return;
      case "agent_settled":
        activity.set("retry", undefined);
        activity.set("turn", undefined);
        if (session.settingsManager.getShowTerminalProgress()) screen.terminal.setProgress(false);
        return;
      case "queue_update":
        return showQueue(screen, event.steering, event.followUp);
      case "compaction_start":
        return activity.set("summary", event.reason === "manual" ? "Compacting" : "Compacting the full context");
      case "compaction_end":
        activity.set("summary", undefined);
        if (event.aborted) notify(screen, "Compaction cancelled");
        else if (event.errorMessage) notify(screen, event.errorMessage, "error");
        return;
      case "auto_retry_start":
      case "summarization_retry_scheduled":
        return activity.set("retry", describeRetry(event));
      case "auto_retry_end":
      case "summarization_retry_attempt_start":
      case "summarization_retry_finished":
        return activity.set("retry", undefined);
      default:
    }
  };
}
