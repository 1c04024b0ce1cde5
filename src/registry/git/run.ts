import { errorCode, PierError } from "../../base/errors.ts";
import { runChild } from "../child.ts";
import type { Session } from "../session.ts";

/** Transfers report progress, so this much silence means that the remote has stalled. */
const SILENCE_LIMIT_MS = 60_000;
const KEPT_STDERR = 4000;
/** Set inside a git hook, these would point our commands at the user's own repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|.*OBJECT_DIRECTOR.*|SHALLOW_FILE)$/;
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: "0", SSH_ASKPASS_REQUIRE: "never", GCM_INTERACTIVE: "never" };

export interface GitResult {
  ok: boolean;
  stdout: string;
  /** Git's last words, without its progress lines. */
  complaint: string;
}

function complaintIn(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() && !/\d+% \(\d+\/\d+\)|, done\.$/.test(line));
  return lines.slice(-6).join("\n");
}

/** Runs git in the session's scratch folder, where no project's configuration applies. */
export async function runGit(session: Session, args: string[]): Promise<GitResult> {
  const { interactive } = session.context;
  const cwd = session.staging;
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const env = {
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
    ...Object.fromEntries(inherited),
    GIT_CEILING_DIRECTORIES: session.agentDir,
    ...(!interactive && NO_PROMPTS),
  };
  const stdout: Buffer[] = [];
  let stderr = "";
  const stalled = new AbortController();
  const silence = setTimeout(() => {
    stderr += `\ngit made no progress for ${SILENCE_LIMIT_MS / 1000} s`;
    stalled.abort();
  }, SILENCE_LIMIT_MS);
  try {
    const { exitCode } = await runChild("git", args, {
      cwd,
      env,
      // In a session of its own, ssh has no terminal on which to ask for a passphrase.
      detached: !interactive,
      signal: AbortSignal.any([session.signal, stalled.signal]),
      onData(data, stream) {
        if (stream === "stdout") stdout.push(data);
        else stderr = (stderr + data).slice(-KEPT_STDERR);
        silence.refresh();
      },
    });
    return { ok: exitCode === 0, stdout: Buffer.concat(stdout).toString(), complaint: complaintIn(stderr) };
  } catch (cause) {
    if (errorCode(cause) !== "ENOENT") throw cause;
    throw new PierError("GIT_MISSING", "a git source needs git", {
      hint: "install git and put it on your PATH",
      cause,
    });
  } finally {
    clearTimeout(silence);
  }
}
