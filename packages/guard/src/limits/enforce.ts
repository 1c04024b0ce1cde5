import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { saveRecord } from "../records.ts";
import type { Limits } from "../schema.ts";
import { type Stop, writeHandOver } from "./hand-over.ts";
import { Run } from "./run.ts";

/** Tells a stopped run from one that failed, which exits with 1. */
const STOPPED_EXIT_CODE = 3;
const TICK_MS = 100;

/** Stops a run that passes a limit, and hands it over. */
export function enforceLimits(pi: ExtensionAPI, limits: Limits): void {
  let run = new Run(limits, "");
  let stop: Stop | undefined;
  let isHandedOver = false;
  let openDialogs = 0;
  let clock: NodeJS.Timeout | undefined;

  function stopIf(reached: Stop | undefined, ctx: ExtensionContext): void {
    stop ??= reached;
    if (!stop) return;
    clearInterval(clock);
    ctx.setExitCode(STOPPED_EXIT_CODE);
    ctx.abort();
  }

  // An extension that keeps prompting is just another way to loop, so only the user renews the limits.
  pi.on("input", ({ source, text }, ctx) => {
    if (source === "extension" || !ctx.isIdle()) return;
    run = new Run(limits, text);
    stop = undefined;
    isHandedOver = false;
  });

  pi.on("agent_start", (_event, ctx) => {
    let lastTick = performance.now();
    clearInterval(clock);
    clock = setInterval(() => {
      const now = performance.now();
      // The time that a person takes to answer is not the agent's.
      if (openDialogs <= 0) stopIf(run.passTime((now - lastTick) / 1000), ctx);
      lastTick = now;
    }, TICK_MS);
  });
  pi.on("ui_prompt_start", () => void openDialogs++);
  pi.on("ui_prompt_end", () => void openDialogs--);
  pi.on("session_shutdown", () => clearInterval(clock));

  pi.on("turn_start", (_event, ctx) => stopIf(run.beginTurn(), ctx));
  pi.on("turn_end", (event) => run.endTurn(event));
  pi.on("tool_execution_end", ({ toolCallId }) => run.endTool(toolCallId));
  pi.on("tool_call", ({ toolName, toolCallId }, ctx) => {
    stopIf(run.countCall(toolName), ctx);
    if (stop) return { block: true, reason: `The guard stopped this run: ${stop.reason}.` };
    // A command that runs too long is ended by itself, and the run goes on.
    if (toolName !== "bash") run.beginTool(toolCallId, toolName);
    return undefined;
  });

  pi.on("agent_settled", (_event, ctx) => {
    clearInterval(clock);
    if (!stop) return;
    if (isHandedOver)
      return ctx.ui.notify(`The guard has stopped this run: ${stop.reason}. Send a message to go on.`, "warning");
    isHandedOver = true;
    const command =
      ctx.sessionManager.getSessionFile() &&
      `pi -c "<what next>", or pi --session ${ctx.sessionManager.getSessionId()}`;
    const handOver = writeHandOver(run.journal, stop, ctx.mode === "tui" ? "send a message." : command);
    // In the conversation, it tells the model on a resume why it was cut off.
    pi.sendMessage({ customType: "guard-hand-over", content: handOver, display: false }, { triggerTurn: false });
    ctx.ui.notify(`${handOver}\n\nThis hand-over is in ${saveRecord("hand-over.md", `${handOver}\n`)}`, "warning");
  });
}
