import { fork } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errorMessage } from "../../base/errors.ts";
import { CONFIG_DIR_NAME, getAgentDir, getPackageDir } from "../../base/paths.ts";
import type { Trial } from "../../loader/check/extensions.ts";

const TIME_LIMIT_MS = 60_000;

interface TrialRequest {
  entries: string[];
  /** The real one, for its compile cache. */
  agentDir: string;
}

/**
 * Loads extensions in a child process with an empty home and project, so that one that prints, hangs, crashes
 * or saves its defaults cannot disturb the check or the author's set-up.
 */
export function tryInChildProcess(entries: string[]): Promise<Trial> {
  const scratch = mkdtempSync(join(tmpdir(), "pier-check-"));
  const agentDir = join(scratch, CONFIG_DIR_NAME, "agent");
  mkdirSync(agentDir, { recursive: true });
  const child = fork(join(getPackageDir(), "dist", "pi.cjs"), ["check", "--serve-trial"], {
    cwd: scratch,
    env: { ...process.env, HOME: scratch, USERPROFILE: scratch, PI_CODING_AGENT_DIR: agentDir },
    stdio: ["ignore", "ignore", "ignore", "ipc"],
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
  });
  child.send({ entries, agentDir: getAgentDir() } satisfies TrialRequest);
  return new Promise<Trial>((resolve, reject) => {
    let trial: Trial | undefined;
    child.on("message", (message: { trial?: Trial }) => {
      trial ??= message.trial;
    });
    child.once("error", reject);
    child.once("close", () => {
      const message = child.killed
        ? `loading took more than ${TIME_LIMIT_MS / 1000} seconds`
        : "loading ended the process";
      resolve(trial ?? { failures: [{ type: "error", path: entries[0], message }], warnings: [], events: [] });
    });
  }).finally(() => rmSync(scratch, { recursive: true, force: true }));
}

/** The child's side. */
export async function serveTrial(): Promise<void> {
  const { entries, agentDir } = await new Promise<TrialRequest>((resolve) => process.once("message", resolve));
  const lateErrors: unknown[] = [];
  process.on("uncaughtException", (error) => lateErrors.push(error));
  const { runTrial } = await import("../../loader/check/trial.ts");
  const trial = await runTrial(entries, agentDir);
  await new Promise(setImmediate);
  for (const error of lateErrors) {
    trial.warnings.push({
      type: "warning",
      message: `an error was not caught: ${errorMessage(error)}`,
      hint: "await the call, or catch it",
    });
  }
  process.send?.({ trial }, () => process.exit());
}
