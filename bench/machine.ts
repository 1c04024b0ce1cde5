import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { type FileTree, writeFiles } from "../src/sdk/testing/scratch.ts";
import { openTerminal, type TestTerminal } from "../test/support/terminal.ts";

/** One of the two programs under comparison. */
export interface Host {
  name: "pi" | "pier";
  node: string;
  command: string;
  /** The module that embeds it. */
  sdk: string;
  /** Where `npm install` put it. */
  modulesDir: string;
}

export interface Setup {
  hosts: Record<Host["name"], Host>;
  workDir: string;
  runs: number;
  /** Only the rows whose title matches. */
  only?: string;
}

export interface Run {
  ms: number;
  stdout: string;
}

export interface Machine {
  host: Host;
  dir: string;
  agentDir: string;
  project: string;
  env: NodeJS.ProcessEnv;
  writeAgent(files: FileTree): void;
  /** Rejects unless the command succeeds. */
  run(args: string[], input?: string): Promise<Run>;
  runNode(args: string[], input?: string): Promise<Run>;
  openTerminal(args: string[]): TestTerminal;
}

/** How this machine reaches the registry. Everything else in its environment stays out. */
const NETWORK_VARIABLE = /^(npm_config_(registry|cafile)|(https?|no)_proxy|node_extra_ca_certs)$/i;

/** A scratch home and project for one host. The same name gives the same folders again. */
export function machine({ workDir }: Setup, host: Host, name: string): Machine {
  const dir = join(workDir, `${name}-${host.name}`);
  const [home, project, temporary] = [join(dir, "home"), join(dir, "project"), join(dir, "tmp")];
  const agentDir = join(home, ".pi", "agent");
  for (const folder of [agentDir, project, temporary]) writeFiles(folder, {});
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(Object.entries(process.env).filter(([variable]) => NETWORK_VARIABLE.test(variable))),
    PATH: `${dirname(host.node)}${delimiter}${process.env.PATH}`,
    HOME: home,
    TMPDIR: temporary,
    LANG: "C.UTF-8",
    PI_SKIP_VERSION_CHECK: "1",
    npm_config_audit: "false",
    npm_config_fund: "false",
    npm_config_update_notifier: "false",
  };

  async function runNode(args: string[], input?: string): Promise<Run> {
    const start = performance.now();
    const child = spawn(host.node, args, { cwd: project, env });
    child.stdin.end(input);
    const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
    if (code !== 0) throw new Error(`${host.name}: ${args.join(" ")} exited with ${code}\n${stderr}`);
    return { ms: performance.now() - start, stdout };
  }

  return {
    host,
    dir,
    agentDir,
    project,
    env,
    runNode,
    run: (args, input) => runNode([host.command, ...args], input),
    writeAgent: (files) => writeFiles(agentDir, files),
    openTerminal: (args) => openTerminal(host.node, [host.command, ...args], { cwd: project, env }),
  };
}
