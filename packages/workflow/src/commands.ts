import { rmSync } from "node:fs";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { describeFault, errorMessage, PierError, parseCommandArgs, plainText, reportFault } from "pier-agent";
import type { Host } from "./actions.ts";
import { checkpointPath, readCheckpoint, withRunLock } from "./checkpoint.ts";
import { findWorkflows, loadWorkflow, type Workflow } from "./definition.ts";
import { runWorkflow } from "./run.ts";
import type { Decision } from "./step.ts";

const USAGE =
  "/workflow [run NAME [input=value…] | status NAME | approve NAME CODE | repeat NAME | skip NAME | reset NAME | stop]";
/** Tells a scheduler that a person is needed, rather than that something broke. */
const WAITING_EXIT_CODE = 2;

function list(ctx: ExtensionContext): string {
  const lines = [...findWorkflows(ctx).keys()].map((name) => {
    try {
      return `${name}  ${loadWorkflow(name, ctx).description ?? ""}`;
    } catch (error) {
      return `${name}  ${errorMessage(error)}`;
    }
  });
  return (
    lines.join("\n") ||
    "No workflows. Write one in ~/.pi/agent/config/workflow/, or .pi/config/workflow/ in a trusted project."
  );
}

function status(workflow: Workflow, cwd: string): string {
  const checkpoint = readCheckpoint(checkpointPath(workflow, cwd), workflow);
  const state = checkpoint
    ? `${checkpoint.isFinished ? "finished" : "unfinished"}, begun ${checkpoint.startedAt}`
    : "never run here";
  const lines = workflow.steps.map(
    ({ id }) => `  ${id}: ${checkpoint?.steps.find((step) => step.id === id)?.status ?? "to do"}`,
  );
  return [`${workflow.name}: ${state}`, ...lines].join("\n");
}

function parseInputs(words: string[]): Record<string, string> {
  const pairs = words.map((word) => {
    const [, name, value] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    if (name === undefined)
      throw new PierError("BAD_INPUT", `"${word}" is not an input`, {
        hint: 'write name=value, or "name=several words"',
      });
    return [name, value];
  });
  return Object.fromEntries(pairs);
}

function report({ ctx }: Host, error: unknown): void {
  if (error instanceof PierError && error.code === "WAITING") {
    ctx.setExitCode(WAITING_EXIT_CODE);
    ctx.ui.notify(describeFault(error), "warning");
  } else reportFault(ctx, error);
}

/** Other packages are told when a run starts and ends. `guard` limits it as a whole, and says if it is a rehearsal. */
async function run(host: Host, workflow: Workflow, given: Record<string, string>, decision?: Decision): Promise<void> {
  const announcement = { name: workflow.name, isRehearsal: false };
  await host.ctx.waitForIdle();
  host.pi.events.emit("workflow:start", announcement);
  const { isRehearsal } = announcement;
  await runWorkflow({ ...host, isRehearsal }, workflow, given, decision).catch((error) => report(host, error));
  host.ctx.ui.setStatus("workflow", undefined);
  host.pi.events.emit("workflow:end", announcement);
}

async function dispatch(host: Host, [action = "list", name, ...rest]: string[]): Promise<void> {
  const { ctx } = host;
  if (action === "list") return ctx.ui.notify(plainText(list(ctx)));
  const misuse = new PierError("BAD_USAGE", "that is not a way to call /workflow", { hint: USAGE });
  if (!name || (action !== "run" && rest.length !== (action === "approve" ? 1 : 0))) throw misuse;
  const workflow = loadWorkflow(name, ctx);
  if (action === "run") return run(host, workflow, parseInputs(rest));
  if (action === "approve") return run(host, workflow, {}, { approvedCode: rest[0] });
  if (action === "repeat" || action === "skip") return run(host, workflow, {}, { interrupted: action });
  if (action === "status") return ctx.ui.notify(plainText(status(workflow, ctx.cwd)));
  if (action !== "reset") throw misuse;
  const path = checkpointPath(workflow, ctx.cwd);
  await withRunLock(path, workflow, async () => rmSync(path, { force: true }));
  ctx.ui.notify(plainText(`${name}: the next run starts from the first step`));
}

export function handleCommand(host: Host, args: string): Promise<void> {
  return dispatch(host, parseCommandArgs(args)).catch((error) => report(host, error));
}
