import { existsSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import {
  type BashOperations,
  CONFIG_DIR_NAME,
  createBashToolDefinition,
  createLocalBashOperations,
  type ExtensionAPI,
  type ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { realPath } from "pier-agent";
import { isWithin } from "./boundary/boundary.ts";
import { withoutSecrets } from "./boundary/credentials.ts";
import { linkTarget, traceLinks } from "./boundary/links.ts";
import { findRuleFiles } from "./boundary/protected.ts";
import { sandboxLauncher } from "./boundary/sandbox.ts";
import { watchPaths } from "./boundary/sentinel.ts";
import { describePolicy } from "./policy.ts";
import type { Workspace } from "./workspace.ts";

const SANDBOX_ERRORS = /read-only file system|EROFS|resource busy/i;

/** How one command is to be started, and what must follow it. `finish` names the paths that it had to put back. */
interface Confinement {
  launcher?: string[];
  finish(): string[];
}

/** A missing `.pi/` gets an empty folder to mount over, so that Pier never sees one that a command made. */
function reserveConfigDir({ policy, rehearsal }: Workspace): () => void {
  const dir = join(policy.project, CONFIG_DIR_NAME);
  if (rehearsal || !isWithin(policy.writable, dir) || existsSync(dir) || linkTarget(dir)) return () => {};
  mkdirSync(dir, { recursive: true });
  return () => {
    if (existsSync(dir) && readdirSync(dir).length === 0) rmdirSync(dir);
  };
}

async function confineToSandbox(program: string, workspace: Workspace, cwd: string): Promise<Confinement> {
  const shared = await workspace.sharedFiles();
  workspace.rehearsal?.copy.prepare();
  const boundary = workspace.boundary();
  const release = reserveConfigDir(workspace);
  const missing = boundary.protected.filter((path) => !existsSync(boundary.locate(path)));
  const exposed = [...missing, ...boundary.links]
    .filter((path) => isWithin(boundary.writable ?? [], path))
    .map(boundary.locate);
  const restore = watchPaths(() => exposed);
  return {
    launcher: sandboxLauncher(
      program,
      { ...boundary, protected: [...boundary.protected, ...shared] },
      workspace.policy,
      realPath(cwd),
    ),
    finish() {
      const restored = restore();
      release();
      return restored;
    },
  };
}

function watchRulesOnly({ policy }: Workspace, ctx: ExtensionContext): Confinement {
  const withLinks = (path: string): string[] => {
    const { real, links } = traceLinks(path);
    return [real, ...links];
  };
  return { finish: watchPaths(() => findRuleFiles(policy, ctx).flatMap(withLinks)) };
}

async function explainRefusal({ policy, sharedFiles }: Workspace): Promise<string> {
  const [shared] = await sharedFiles();
  const links = shared ? ` What has a hard link outside those folders is read-only, such as ${shared}.` : "";
  return `The sandbox refused a change. ${describePolicy(policy)}${links}`;
}

function guardedOperations(workspace: Workspace, ctx: ExtensionContext, shellPath: string | undefined): BashOperations {
  const { policy, tempDir } = workspace;
  return {
    async exec(command, cwd, options) {
      const sandbox = policy.mode === "full" ? undefined : await workspace.sandbox();
      const env = sandbox
        ? { ...(await withoutSecrets(options.env ?? process.env, policy.passEnv, ctx)), TMPDIR: tempDir }
        : options.env;
      // A command that needed a sandbox and has none gets here only with the user's consent.
      const { launcher, finish } =
        sandbox && "program" in sandbox
          ? await confineToSandbox(sandbox.program, workspace, cwd)
          : watchRulesOnly(workspace, ctx);
      const remark = (text: string): void => options.onData(Buffer.from(`\n[guard: ${text}]\n`));
      let metSandbox = false;
      const onData = (data: Buffer): void => {
        metSandbox ||= SANDBOX_ERRORS.test(data.toString("latin1"));
        options.onData(data);
      };
      const run = createLocalBashOperations({ shellPath, launcher }).exec(command, cwd, { ...options, env, onData });
      process.once("exit", finish);
      await Promise.allSettled([run]);
      process.off("exit", finish);
      const restored = finish();
      if (restored.length > 0) remark(`Only the user may change ${restored.join(", ")}. The change was undone.`);
      const { exitCode } = await run;
      if (launcher && metSandbox) remark(await explainRefusal(workspace));
      return { exitCode: restored.length > 0 ? exitCode || 1 : exitCode };
    },
  };
}

export function registerGuardedBash(pi: ExtensionAPI, workspace: Workspace, cwd: string): void {
  pi.registerTool({
    ...createBashToolDefinition(cwd),
    defaultActive: false,
    // A command that ran beside a write could swap a link between the check and the write.
    executionMode: "sequential",
    execute(id, { command, timeout }, signal, onUpdate, ctx) {
      const { shellPath, shellCommandPrefix: commandPrefix } = pi.getSettings();
      const tool = createBashToolDefinition(cwd, {
        commandPrefix,
        operations: guardedOperations(workspace, ctx, shellPath),
      });
      workspace.rehearsal?.ran.push(command);
      return tool.execute(
        id,
        { command, timeout: Math.min(timeout || Infinity, workspace.policy.limits.toolSeconds) },
        signal,
        onUpdate,
        ctx,
      );
    },
  });
}
