import { PierError } from "pier-agent";
import { type Action, ask, callTool, type Host, isSafeToRepeat, planAction, runCheck } from "./actions.ts";
import { propose } from "./approval.ts";
import { type Checkpoint, fingerprint, type StepRecord } from "./checkpoint.ts";
import type { Workflow } from "./definition.ts";
import { type Checked, readOutput } from "./output.ts";
import type { Step } from "./schema.ts";
import { referencesIn, type Values } from "./template.ts";

const DEFAULT_ATTEMPTS = 3;
const REPEAT = "Run it again";
const SKIP = "Skip it: it has had its effect";

/** What the user decided in advance, on the command line. It applies to the first unfinished step alone. */
export interface Decision {
  interrupted?: "repeat" | "skip";
  approvedCode?: string;
}

export interface Run extends Host {
  workflow: Workflow;
  checkpoint: Checkpoint;
  save(): void;
}

/** The run cannot go on until a person decides. */
function waiting(message: string, detail: string | undefined, hint: string): PierError {
  return new PierError("WAITING", message, { detail, hint });
}

function valuesOf({ inputs, steps }: Checkpoint): Values {
  const outputs = steps.flatMap(({ id, output }) => (output === undefined ? [] : [[id, output]]));
  return { inputs, steps: Object.fromEntries(outputs) };
}

function record(
  { checkpoint, save }: Run,
  step: Step,
  status: StepRecord["status"] | undefined,
  output?: unknown,
): void {
  checkpoint.steps = checkpoint.steps.filter(({ id }) => id !== step.id);
  if (status) checkpoint.steps.push({ id: step.id, status, fingerprint: fingerprint(step), output });
  save();
}

async function decideOnRepeat(run: Run, step: Step, fault: string | undefined): Promise<"repeat" | "skip"> {
  if (isSafeToRepeat(run, step)) return "repeat";
  const { ctx, signal, workflow } = run;
  const question = `step "${step.id}" was begun and may have had effects`;
  const answer = await ctx.ui.select(`${workflow.name}: ${question}`, ["Stop here", REPEAT, SKIP], { signal });
  if (answer === REPEAT || answer === SKIP) return answer === REPEAT ? "repeat" : "skip";
  throw waiting(
    question,
    fault,
    `see what it did, then use /workflow repeat ${workflow.name} or /workflow skip ${workflow.name}`,
  );
}

async function obtainApproval(run: Run, step: Step, action: Action, approvedCode: string | undefined): Promise<void> {
  const { ctx, signal, workflow, checkpoint } = run;
  let approved = approvedCode;
  // What was approved is compared with what is there now, since a file may change while the question is open.
  for (;;) {
    const { text, code } = propose(step, action, valuesOf(checkpoint), ctx.cwd);
    if (approved === code) return;
    const need = approved === undefined ? "needs approval" : "is not what was approved, and needs approval again";
    if (!(await ctx.ui.confirm(`${workflow.name}: step "${step.id}" ${need}`, text, { signal }))) {
      // Not as the error's detail, in which a part of a URL may be masked.
      ctx.ui.notify(text);
      const hint = run.isRehearsal ? "a rehearsal ends here" : `/workflow approve ${workflow.name} ${code}`;
      throw waiting(`step "${step.id}" ${need}`, undefined, hint);
    }
    approved = code;
  }
}

/** Saves the output, so that a crash from here on costs only the check. Gives the fault, if any. */
async function verify(run: Run, step: Step, { output, fault }: Checked): Promise<string | undefined> {
  if (fault !== undefined) return fault;
  if (step.check) record(run, step, "acted", output);
  const failure = await runCheck(run, step, valuesOf(run.checkpoint));
  if (failure === undefined) record(run, step, "done", output);
  return failure;
}

/** The model is told what was wrong and tries again, which is the same task going on rather than a repeat. */
async function converse(run: Run, step: Step, prompt: string): Promise<string | undefined> {
  let fault: string | undefined;
  for (let attempt = 0; attempt < (step.attempts ?? DEFAULT_ATTEMPTS); attempt++) {
    if (fault) record(run, step, "started");
    const reply = await ask(
      run,
      fault ? `That is not done yet, because ${fault}\n\nPut it right, and give your whole answer again.` : prompt,
    );
    fault = await verify(run, step, readOutput(reply, step.output));
    if (fault === undefined) break;
  }
  return fault;
}

function isOutputUsed({ steps }: Workflow, { id, output }: Step): boolean {
  return (
    output !== undefined ||
    referencesIn(JSON.stringify(steps)).some(({ path }) => path[0] === "steps" && path[1] === id)
  );
}

/** Takes a step from wherever an earlier run left it to its end, or throws. */
export async function finishStep(run: Run, step: Step, decision: Decision): Promise<void> {
  const earlier = run.checkpoint.steps.find(({ id }) => id === step.id);
  if (earlier) {
    const needsOnlyCheck =
      earlier.status === "acted" && earlier.fingerprint === fingerprint(step) && !decision.interrupted;
    const fault = needsOnlyCheck ? await verify(run, step, { output: earlier.output }) : undefined;
    if (needsOnlyCheck && fault === undefined) return;
    const choice = decision.interrupted ?? (await decideOnRepeat(run, step, fault));
    if (choice === "skip") return record(run, step, "skipped", earlier.output);
    record(run, step, undefined);
  }

  const action = planAction(step, valuesOf(run.checkpoint));
  if (step.approve) await obtainApproval(run, step, action, decision.approvedCode);
  run.signal.throwIfAborted();
  record(run, step, "started");
  const fault =
    "prompt" in action
      ? await converse(run, step, action.prompt)
      : await verify(run, step, await callTool(run, action, step, isOutputUsed(run.workflow, step)));
  if (fault !== undefined) throw new PierError("STEP_FAILED", fault);
}
