import { oneLine, section } from "../records.ts";
import type { Limits } from "../schema.ts";

const MAX_ITEMS = 15;

export interface Stop {
  limit: keyof Limits;
  reason: string;
}

/** What a run did, gathered as it goes. */
export interface Journal {
  task: string;
  /** Calls that may have changed something, and succeeded. */
  done: string[];
  /** The error of each call that failed and has not succeeded since. */
  failed: Map<string, string>;
  lastWords: string;
}

/** Built from the journal and not by the model, which may be looping or over its budget. */
export function writeHandOver(
  { task, done, failed, lastWords }: Journal,
  { limit, reason }: Stop,
  resume: string | undefined,
): string {
  const open = [...failed].map(([call, error]) => `Why did \`${oneLine(call).slice(0, 120)}\` fail? ${error}`);
  const options = [
    resume ? `Go on with fresh limits: ${resume}` : "Start again. This run had no session, so it cannot be resumed.",
    limit === "repeats" ? "Tell the agent what to try instead." : "Split the task into smaller ones.",
    `Raise limits.${limit} in guard.yaml.`,
  ];
  const parts = [
    `The guard stopped this run: ${reason}.`,
    task && `Task: ${oneLine(task)}`,
    section("Done", done.length > 0 ? done : ["No change was completed."], MAX_ITEMS),
    section(
      "Open questions",
      [...open, `What is left of the task?${lastWords && ` The agent last said: ${lastWords}`}`],
      MAX_ITEMS,
    ),
    section("Options", options, MAX_ITEMS),
  ];
  return parts.filter(Boolean).join("\n\n");
}
