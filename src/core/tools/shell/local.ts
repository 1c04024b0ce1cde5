import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PierError } from "../../../base/errors.ts";
import { getAgentDir, resolvePath } from "../../../base/paths.ts";
import { runProcess } from "../../process/run.ts";
import type { BashOperations } from "./definition.ts";

/** Linux refuses an argument of 128 KB. A longer script goes in through standard input. */
const MAX_ARGUMENT_BYTES = process.platform === "win32" ? 8000 : 100_000;

export interface ShellConfig {
  shell: string;
  /** The command follows these. */
  args: string[];
}

function findShell(): string | undefined {
  const onPath = (name: string): string[] =>
    (process.env.PATH ?? "")
      .split(delimiter)
      .filter(Boolean)
      .map((dir) => join(dir, name));
  const candidates =
    process.platform === "win32"
      ? [join(process.env.ProgramFiles ?? "", "Git", "bin", "bash.exe"), ...onPath("bash.exe")]
      : ["/bin/bash", ...onPath("bash"), "/bin/sh"];
  return candidates.find((path) => existsSync(path));
}

export function getShellConfig(shellPath?: string): ShellConfig {
  const shell = shellPath ? resolvePath(shellPath) : findShell();
  if (shell && existsSync(shell)) return { shell, args: ["-c"] };
  throw new PierError("NO_SHELL", shell ? `the shell ${shell} does not exist` : "bash was not found", {
    hint: "set `shellPath` in settings.json to the path of bash",
  });
}

/** Pi keeps the programs that it downloads in `<agent folder>/bin`, and skills may count on them. */
export function getShellEnv(): NodeJS.ProcessEnv {
  const key = Object.keys(process.env).find((name) => name.toUpperCase() === "PATH") ?? "PATH";
  return { ...process.env, [key]: [join(getAgentDir(), "bin"), process.env[key]].filter(Boolean).join(delimiter) };
}

export interface LocalBashOptions {
  shellPath?: string;
  /** Pier only: a program and its arguments, such as a sandbox, through which to start the shell. */
  launcher?: string[];
}

export function createLocalBashOperations({ shellPath, launcher = [] }: LocalBashOptions = {}): BashOperations {
  return {
    async exec(command, cwd, { onData, signal, timeout, env = getShellEnv() }) {
      if (!existsSync(cwd)) throw new Error(`The working directory ${cwd} no longer exists.`);
      const { shell, args } = getShellConfig(shellPath);
      const input = Buffer.byteLength(command) > MAX_ARGUMENT_BYTES ? command : undefined;
      const [program = shell, ...words] = [...launcher, shell, ...args, input ? 'eval "$(cat)"' : command];
      const { exitCode, stoppedBy } = await runProcess(program, words, {
        cwd,
        env,
        input,
        signal,
        detached: true,
        timeoutMs: timeout && timeout * 1000,
        onData: (data) => onData(data),
      });
      if (stoppedBy) throw new Error(stoppedBy === "abort" ? "aborted" : `timeout:${timeout}`);
      return { exitCode };
    },
  };
}
