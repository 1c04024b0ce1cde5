import { errorMessage, PierError } from "pier-agent";
import type { Host } from "./actions.ts";
import {
  type Checkpoint,
  checkpointPath,
  fingerprint,
  newCheckpoint,
  readCheckpoint,
  withRunLock,
  writeCheckpoint,
} from "./checkpoint.ts";
import { resolveInputs, type Workflow } from "./definition.ts";
import { type Decision, finishStep, type Run } from "./step.ts";

function finishedCount({ steps }: Checkpoint): number {
  return steps.filter(({ status }) => status === "done" || status === "skipped").length;
}

/** Finished steps are not run again, so a run goes on only if they still mean what they meant. */
function checkResumable(workflow: Workflow, checkpoint: Checkpoint, given: Record<string, string>): void {
  const hint = `/workflow reset ${workflow.name} drops that run`;
  const finished = finishedCount(checkpoint);
  const edited = checkpoint.steps.find((record, index) => {
    const step = workflow.steps[index];
    return step?.id !== record.id || (index < finished && fingerprint(step) !== record.fingerprint);
  });
  if (edited)
    throw new PierError(
      "WORKFLOW_CHANGED",
      `step "${edited.id}" was changed or moved since the unfinished run took it`,
      { hint },
    );
  const other = Object.keys(given).find((name) => given[name] !== String(checkpoint.inputs[name]));
  if (other)
    throw new PierError("OTHER_INPUTS", `an unfinished run of ${workflow.name} has another value for "${other}"`, {
      hint,
    });
}

/** Found out before the first step acts, rather than halfway through. */
function checkMeans({ pi, ctx }: Host, { steps }: Workflow, from: number): void {
  const usable = new Set([...ctx.tools.map(({ name }) => name), ...pi.getActiveTools()]);
  for (const { id, tool, check, prompt } of steps.slice(from)) {
    const missing = [tool, check && "bash"].find((name) => name && !usable.has(name));
    const hint = `install its package or add it with --tools +NAME; active are: ${[...usable].join(", ")}`;
    if (missing)
      throw new PierError("NO_SUCH_TOOL", `step "${id}" needs the tool "${missing}", which is not active`, { hint });
    if (prompt && !(ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model))) {
      throw new PierError("NO_MODEL", `step "${id}" needs a model with credentials`, {
        hint: "choose one with --model, or run `pi auth login`",
      });
    }
  }
}

async function takeSteps(run: Run, decision: Decision): Promise<void> {
  const { workflow, checkpoint, ctx, signal } = run;
  const first = finishedCount(checkpoint);
  for (const [index, step] of workflow.steps.entries()) {
    if (index < first) continue;
    const progress = `${workflow.name} ${index + 1}/${workflow.steps.length}: ${step.id}`;
    ctx.ui.setStatus("workflow", `${progress} (/workflow stop ends it)`);
    ctx.ui.notify(progress);
    await finishStep(run, step, index === first ? decision : {}).catch((error) => {
      if (error instanceof PierError && error.code === "WAITING") throw error;
      throw new PierError("STEP_FAILED", `step "${step.id}" ${signal.aborted ? "was stopped" : "failed"}`, {
        detail: signal.aborted ? undefined : errorMessage(error),
        hint: run.isRehearsal ? undefined : `/workflow run ${workflow.name} goes on from this step`,
      });
    });
  }
}

/** Goes on with the workflow's unfinished run in this folder, or else begins one. */
export function runWorkflow(
  host: Host,
  workflow: Workflow,
  given: Record<string, string>,
  decision?: Decision,
): Promise<void> {
  const { ctx, isRehearsal } = host;
  const path = checkpointPath(workflow, ctx.cwd);
  return withRunLock(path, workflow, async () => {
    const stored = isRehearsal ? undefined : readCheckpoint(path, workflow);
    const unfinished = stored?.isFinished ? undefined : stored;
    if (decision && !unfinished) {
      throw new PierError("NOT_WAITING", `${workflow.name} has no unfinished run`, {
        hint: `/workflow run ${workflow.name}`,
      });
    }
    if (unfinished) checkResumable(workflow, unfinished, given);
    const checkpoint = unfinished ?? newCheckpoint(resolveInputs(workflow, given));
    if (decision?.interrupted && checkpoint.steps.length === finishedCount(checkpoint)) {
      throw new PierError("NOT_WAITING", `no step of ${workflow.name} was interrupted`, {
        hint: `/workflow run ${workflow.name}`,
      });
    }
    checkMeans(host, workflow, finishedCount(checkpoint));
    if (unfinished) ctx.ui.notify(`${workflow.name}: going on with the run of ${unfinished.startedAt}`);

    const save = (): void => (isRehearsal ? undefined : writeCheckpoint(path, checkpoint));
    save();
    await takeSteps({ ...host, workflow, checkpoint, save }, decision ?? {});
    checkpoint.isFinished = true;
    save();
    ctx.ui.notify(`${workflow.name}: finished`);
  });
}
