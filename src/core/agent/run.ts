import type { AssistantMessage } from "@earendil-works/pi-ai";
import { isContextOverflow, isRecoverableLength } from "@earendil-works/pi-ai/utils/overflow";
import { compactAfterOverflow, compactIfFull } from "../compaction/run.ts";
import type { RunTrigger } from "../extensions/types.ts";
import type { AgentMessage } from "../messages.ts";
import { userMessage } from "./agent.ts";
import { outcomeOf, runBoundary } from "./boundary.ts";
import type { SessionCore } from "./core.ts";
import { flushAsides } from "./input.ts";
import { takeQueued } from "./loop.ts";
import { recordSelection } from "./model-choice.ts";
import { preparePrompt } from "./prompt-state.ts";
import { awaitRetry, endRetries } from "./retry.ts";

/** Takes in what another process added to the session's file. */
function catchUp({ sessionManager, runner }: SessionCore): void {
  sessionManager.catchUp();
  for (const { message, hint } of sessionManager.takeWarnings()) {
    runner.getUIContext().notify(hint ? `${message} (${hint})` : message, "warning");
  }
}

/** Whether the reply is missing or cut short because the context left no room for it. */
function ranOutOfRoom({ agent }: SessionCore, reply: AssistantMessage): boolean {
  const { contextWindow, maxTokens } = agent.state.model;
  if (reply.stopReason === "error") return isContextOverflow(reply, contextWindow);
  // A short reply that stops for length in a half-empty context met some other limit, which compaction cannot lift.
  const { input, cacheRead, output } = reply.usage;
  return isRecoverableLength(reply, maxTokens) && input + cacheRead + output > contextWindow / 2;
}

/** Runs the loop until no retry, recovery, queued message or handler asks for more. True if it was aborted. */
async function drive(core: SessionCore, opening: AgentMessage[], signal: AbortSignal): Promise<boolean> {
  const { agent } = core;
  let prompts = opening;
  let hasRecovered = false;
  for (;;) {
    const added = await agent.run(prompts, signal);
    const turn = agent.lastTurn;
    if (!turn || signal.aborted || turn.message.stopReason === "aborted") return true;
    prompts = [];
    if (await awaitRetry(core, turn)) continue;

    // One recovery for each request: a second overflow in a row would not yield to another summary.
    const madeProgress = added.some((message) => message.role === "assistant" && message !== turn.message);
    hasRecovered =
      (madeProgress || !hasRecovered) && ranOutOfRoom(core, turn.message) && (await compactAfterOverflow(core, turn));
    if (hasRecovered) continue;
    if (turn.message.stopReason !== "error") await compactIfFull(core);
    if (signal.aborted) return true;

    const outcome = outcomeOf(turn.message);
    const goesOn = agent.hasQueuedMessages() || (await runBoundary(core, { type: "agent_before_settle", outcome }));
    flushAsides(core);
    if (signal.aborted || !(goesOn || agent.hasQueuedMessages())) {
      core.activity.closeRun();
      return signal.aborted;
    }
    prompts = takeQueued(agent, false);
  }
}

/** Runs a task to its end. The session must be idle, and is busy from this call on, so later messages join this run. */
export function startRun(core: SessionCore, trigger: RunTrigger, onStarted?: () => void): Promise<void> {
  const { agent, settings, prompt, runner } = core;
  let aborted = false;
  const work = async (signal: AbortSignal): Promise<void> => {
    try {
      agent.steeringMode = settings.getSteeringMode();
      agent.followUpMode = settings.getFollowUpMode();
      catchUp(core);
      recordSelection(core);
      await compactIfFull(core);
      const added = await preparePrompt(core, trigger);
      const first = trigger.messageType === "user" ? userMessage(trigger.prompt, trigger.images) : trigger.message;
      onStarted?.();
      aborted = await drive(core, [first, ...core.forNextPrompt.splice(0), ...added], signal);
    } finally {
      core.activity.closeRun();
      prompt.forRun = undefined;
      endRetries(core, "Retry cancelled");
      flushAsides(core);
      catchUp(core);
    }
  };
  return core.activity.run(work, async () => {
    await runner.emit({ type: "agent_settled", aborted });
    core.emit({ type: "agent_settled", aborted });
  });
}
