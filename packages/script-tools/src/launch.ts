import { dirname } from "node:path";
import { resolvePath, runProcess } from "pier-agent";
import type { ScriptTool } from "./catalog.ts";
import { fill } from "./command.ts";
import type { Confinement } from "./guard.ts";

const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
/** The rest of Pier's environment, with its API keys, is withheld. */
const ALWAYS_INHERITED =
  /^(?:PATH|HOME|USER|LOGNAME|TMPDIR|TZ|LANG|LC_\w+|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_\w+|SYSTEMROOT)$/i;
const WITHOUT_NETWORK = "bwrap --dev-bind / / --unshare-net --cap-drop ALL --die-with-parent --".split(" ");

export interface Launch {
  command: string[];
  args: Record<string, unknown>;
  secrets: Record<string, string>;
  cwd: string;
  signal: AbortSignal | undefined;
}

export interface Finished {
  stdout: Buffer;
  stderr: Buffer;
  /** Undefined when it ended with a code that means success. */
  failure?: string;
}

/** A limit that cannot be applied makes the start fail. The command never runs without it. */
function limit(
  [program = "", ...args]: string[],
  { path, memoryMb, network }: ScriptTool,
  sandbox: string[],
): string[] {
  // A limit on address space would break runtimes that reserve far more than they use.
  const memory = memoryMb ? ["prlimit", `--data=${memoryMb * 1024 * 1024}`, "--"] : [];
  const located = /^(?:\.\.?|~)\//.test(program) ? resolvePath(program, dirname(path)) : program;
  return [...(network === false && sandbox.length === 0 ? WITHOUT_NETWORK : sandbox), ...memory, located, ...args];
}

function buildEnvironment({ env = {}, inheritEnv = [] }: ScriptTool, { args, secrets }: Launch): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => ALWAYS_INHERITED.test(name) || inheritEnv.includes(name),
  );
  const declared = Object.entries(env).map(([name, template]) => [name, fill(template, args)]);
  return { NO_COLOR: "1", ...Object.fromEntries([...inherited, ...declared]), ...secrets };
}

function explainMissing(program: string): string {
  const purpose = { bwrap: " `network: false` needs bubblewrap, on Linux.", prlimit: " `memoryMb` needs util-linux." }[
    program
  ];
  return `The program ${program} was not found, so nothing ran.${purpose ?? ""}`;
}

export async function launch(tool: ScriptTool, call: Launch, sandbox: string[] = []): Promise<Finished> {
  const [program = "", ...args] = limit(call.command, tool, sandbox);
  const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  const overflow = new AbortController();
  let bytes = 0;
  const { exitCode, stoppedBy } = await runProcess(program, args, {
    cwd: call.cwd,
    env: buildEnvironment(tool, call),
    input: tool.stdin && fill(tool.stdin, call.args),
    timeoutMs: tool.timeoutSeconds * 1000,
    signal: call.signal ? AbortSignal.any([call.signal, overflow.signal]) : overflow.signal,
    detached: true,
    onData(data, stream) {
      bytes += data.length;
      if (bytes > MAX_OUTPUT_BYTES) overflow.abort();
      else output[stream].push(data);
    },
  }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOENT" ? new Error(explainMissing(program)) : error;
  });
  if (overflow.signal.aborted) throw new Error(`${tool.name} printed more than 16 MB and was stopped.`);
  call.signal?.throwIfAborted();

  const finished = { stdout: Buffer.concat(output.stdout), stderr: Buffer.concat(output.stderr) };
  if (stoppedBy) return { ...finished, failure: `${tool.name} timed out after ${tool.timeoutSeconds} seconds.` };
  if ((tool.successCodes ?? [0]).includes(exitCode)) return finished;
  const limits = [
    tool.memoryMb && ` Its memory is limited to ${tool.memoryMb} MB.`,
    tool.network === false && " It has no network.",
  ];
  return { ...finished, failure: `${tool.name} exited with code ${exitCode}.${limits.filter(Boolean).join("")}` };
}

export async function launchConfined(tool: ScriptTool, call: Launch, confinement: Confinement): Promise<Finished> {
  const run = launch(tool, call, confinement.launcher);
  await Promise.allSettled([run]);
  const { remarks, wasUndone } = confinement.finish();
  const finished = await run;
  if (!finished.failure && !wasUndone) return finished;
  return { ...finished, failure: [finished.failure, confinement.explanation, ...remarks].filter(Boolean).join(" ") };
}
