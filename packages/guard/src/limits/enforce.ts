import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { saveRecord } from "../records.ts";
import type { Limits } from "../schema.ts";
import { type Stop, writeHandOver } from "./hand-over.ts";
import { Run } from "./run.ts";

/** Tells a stopped run from one that failed, which exits with 1. */
const STOPPED_EXIT_CODE = 3;
const TICK_MS = 100;

function howToResume({ mode, sessionManager }: ExtensionContext): string | undefined {
  if (mode === "tui") return "send a message.";
  return sessionManager.getSessionFile() && `pi -c "<what next>", or pi --session ${sessionManager.getSessionId()}`;
}

/** Stops a run that passes a limit, and hands it over. */
export function enforceLimits(pi: ExtensionAPI, limits: Limits, ctx: ExtensionContext): void {
  let run = new Run(limits, "");
  let stop: Stop | undefined;
  let isHandedOver = false;
  let isInWorkflow = false;
  let openDialogs = 0;
  let clock: NodeJS.Timeout | undefined;

  function stopIf(reached: Stop | undefined): void {
    stop ??= reached;
    if (!stop) return;
    clearInterval(clock);
    ctx.setExitCode(STOPPED_EXIT_CODE);
    ctx.abort();
  }

  function renew(task: string): void {
    run = new Run(limits, task);
    stop = undefined;
    isHandedOver = false;
  }

  function startClock(): void {
    let lastTick = performance.now();
    clearInterval(clock);
    clock = setInterval(() => {
      const now = performance.now();
      // The time that a person takes to answer is not the agent's.
      if (openDialogs <= 0) stopIf(run.passTime((now - lastTick) / 1000));
      lastTick = now;
    }, TICK_MS);
  }

  function settle(): void {
    clearInterval(clock);
    if (!stop) return;
    ctx.setExitCode(STOPPED_EXIT_CODE);
    if (isHandedOver) {
      ctx.ui.notify(`The guard has stopped this run: ${stop.reason}. Send a message to go on.`, "warning");
      return;
    }
    isHandedOver = true;
    const handOver = writeHandOver(run.journal, stop, isInWorkflow ? "run the workflow again." : howToResume(ctx));
    // In the conversation, it tells the model on a resume why it was cut off.
    pi.sendMessage({ customType: "guard-hand-over", content: handOver, display: false }, { triggerTurn: false });
    ctx.ui.notify(`${handOver}\n\nThis hand-over is in ${saveRecord("hand-over.md", `${handOver}\n`)}`, "warning");
  }

  // An extension that keeps prompting is just another way to loop, so only the user renews the limits.
  pi.on("input", ({ source, text }) => {
    if (source !== "extension" && ctx.isIdle() && !isInWorkflow) renew(text);
  });
  pi.on("agent_start", startClock);
  pi.on("agent_settled", () => {
    if (!isInWorkflow) settle();
  });

  // A workflow is one run, however many prompts and calls it makes.
  pi.events.on("workflow:start", (workflow) => {
    isInWorkflow = true;
    renew(`the workflow ${(workflow as { name: string }).name}`);
    startClock();
  });
  pi.events.on("workflow:end", () => {
    settle();
    isInWorkflow = false;
  });

  pi.on("ui_prompt_start", () => void openDialogs++);
  pi.on("ui_prompt_end", () => void openDialogs--);
  pi.on("session_shutdown", () => clearInterval(clock));

  pi.on("turn_start", () => stopIf(run.beginTurn()));
  pi.on("turn_end", (event) => run.endTurn(event));
  pi.on("session_compact", ({ compactionEntry }) => run.spend(compactionEntry.usage));
  pi.on("tool_execution_start", ({ toolCallId, toolName, args }) => run.noteCall(toolCallId, toolName, args ?? {}));
  pi.on("tool_execution_end", (event) => run.endTool(event));
  pi.on("tool_call", ({ toolName, toolCallId }) => {
    stopIf(run.countCall(toolName));
    if (stop) return { block: true, reason: `The guard stopped this run: ${stop.reason}.` };
    // A command that runs too long is ended by itself, and the run goes on.
    if (toolName !== "bash") run.beginTool(toolCallId, toolName);
    return undefined;
  });
}
