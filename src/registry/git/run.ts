import { spawn } from "node:child_process";
import { errorCode, PierError } from "../../base/errors.ts";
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
export function runGit(session: Session, args: string[]): Promise<GitResult> {
  const { interactive } = session.context;
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
  const env = {
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
    ...Object.fromEntries(inherited),
    GIT_CEILING_DIRECTORIES: session.agentDir,
    ...(!interactive && NO_PROMPTS),
  };
  // In a session of its own, ssh has no terminal on which to ask for a passphrase.
  const detached = !interactive && process.platform !== "win32";
  const child = spawn("git", args, { cwd: session.staging, env, detached, stdio: ["ignore", "pipe", "pipe"] });
  let stdout = "";
  let stderr = "";
  const stop = (): void => {
    try {
      if (child.pid) process.kill(detached ? -child.pid : child.pid);
    } catch {
      // It has just ended by itself.
    }
    child.stdout.destroy();
    child.stderr.destroy();
  };
  const silence = setTimeout(() => {
    stderr += `\ngit made no progress for ${SILENCE_LIMIT_MS / 1000} s`;
    stop();
  }, SILENCE_LIMIT_MS);
  session.signal.addEventListener("abort", stop);
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    silence.refresh();
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr = (stderr + text).slice(-KEPT_STDERR);
    silence.refresh();
  });
  return new Promise<GitResult>((resolve, reject) => {
    child.on("error", (cause) => {
      const options = { hint: "install git and put it on your PATH", cause };
      reject(errorCode(cause) === "ENOENT" ? new PierError("GIT_MISSING", "a git source needs git", options) : cause);
    });
    // Not "exit", which can come before the last of the output.
    child.on("close", (code) => resolve({ ok: code === 0, stdout, complaint: complaintIn(stderr) }));
  }).finally(() => {
    clearTimeout(silence);
    session.signal.removeEventListener("abort", stop);
  });
}
