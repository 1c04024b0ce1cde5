import type { App } from "../app.ts";
import { returnToEditor } from "../screen/screen.ts";

/** Moves what is queued for the running task into the editor, followed by `later`. */
export function takeQueuedBack({ screen, runtime }: App, later: string[] = []): void {
  const { steering, followUp } = runtime.session.clearQueue();
  returnToEditor(screen, [...steering, ...followUp, ...later]);
}

/** Aborts whatever the agent is doing. What was queued for it returns to the editor. */
export async function stopWork(app: App): Promise<void> {
  const { session } = app.runtime;
  takeQueuedBack(app);
  session.abortCompaction();
  session.abortBranchSummary();
  await session.abort();
}

/** Goes to another conversation. What was queued for this one returns to the editor, and what is entered waits. */
export function leaveSession<Outcome>(app: App, replace: () => Promise<Outcome>): Promise<Outcome> {
  takeQueuedBack(app);
  return app.inbox.holdDuring(replace);
}
