import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const ROOT = resolve(import.meta.dirname, "../..");
export const PI = join(ROOT, "dist/pi.cjs");

/** Writes `{ "a/b.txt": "text", "c.json": { any: "value" } }` under `dir`, and returns `dir`. */
export function writeTree(dir: string, files: Record<string, unknown>) {
  mkdirSync(dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(dir, name);
    mkdirSync(dirname(path), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(path, isRaw ? content : JSON.stringify(content, null, 2));
  }
  return dir;
}

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
  /** Options for Node itself, such as `--require`. */
  nodeArgs?: string[];
}

export interface RunResult {
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

/** A scratch machine: its own HOME, agent folder and project, and none of the developer's keys or configuration. */
export function createSandbox(env: Record<string, string> = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pier-test-")));
  const home = writeTree(join(root, "home"), {});
  const agentDir = join(home, ".pi/agent");
  const project = writeTree(join(root, "project"), {});
  const children = new Set<ReturnType<typeof spawn>>();
  const baseEnv: Record<string, string | undefined> = {
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    HOME: home,
    TMPDIR: writeTree(join(root, "tmp"), {}),
    LANG: "C.UTF-8",
    // Nothing listens here, so a test that forgets its registry fails rather than reaching the real one.
    npm_config_registry: "http://127.0.0.1:1/",
    ...env,
  };

  /** Starts the real command. `done` resolves when it has exited; `output` grows as it runs. */
  function start(args: string[], options: RunOptions = {}) {
    const child = spawn(process.execPath, [...(options.nodeArgs ?? []), PI, ...args], {
      cwd: options.cwd ?? project,
      env: { ...baseEnv, ...options.env },
    });
    children.add(child);
    const output = { stdout: "", stderr: "" };
    child.stdin.on("error", () => {});
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const done = new Promise<RunResult>((finish) =>
      child.on("close", (code, signal) => finish({ code, signal, ...output })),
    );
    return { child, output, done };
  }

  function run(args: string[], options: RunOptions = {}) {
    const { child, done } = start(args, options);
    child.stdin.end(options.input);
    return done;
  }

  return {
    root,
    home,
    agentDir,
    project,
    /** The environment of every command. Add to it freely. */
    env: baseEnv,
    start,
    run,
    /** `run`, for a command that must succeed. */
    async ok(args: string[], options?: RunOptions) {
      const result = await run(args, options);
      if (result.code !== 0) throw new Error(`pi ${args.join(" ")} exited with ${result.code}\n${result.stderr}`);
      return result;
    },
    writeAgent: (files: Record<string, unknown>) => writeTree(agentDir, files),
    writeProject: (files: Record<string, unknown>) => writeTree(project, files),
    read: (path: string) => readFileSync(resolve(project, path), "utf8"),
    readJson: (path: string) => JSON.parse(readFileSync(resolve(project, path), "utf8")),
    dispose() {
      for (const child of children) child.kill("SIGKILL");
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

export type Sandbox = ReturnType<typeof createSandbox>;

/** A sandbox that is removed when the current test ends. */
export function sandbox(env?: Record<string, string>) {
  const box = createSandbox(env);
  onTestFinished(() => box.dispose());
  return box;
}
