import type { App } from "../app.ts";
import { returnToEditor } from "../screen/screen.ts";

export function takeQueuedBack({ screen, runtime, inbox }: App): void {
  const { steering, followUp } = runtime.session.clearQueue();
  returnToEditor(screen, [...steering, ...followUp, ...inbox.takeBack()]);
}

/** Aborts whatever the agent is doing. What was queued for it returns to the editor. */
export async function stopWork({ screen, runtime: { session } }: App): Promise<void> {
  const { steering, followUp } = session.clearQueue();
  returnToEditor(screen, [...steering, ...followUp]);
  session.abortCompaction();
  session.abortBranchSummary();
  await session.abort();
}
