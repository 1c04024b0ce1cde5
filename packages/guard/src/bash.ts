import {
  type BashOperations,
  createBashToolDefinition,
  createLocalBashOperations,
  type ExtensionAPI,
  type ExtensionContext,
} from "@earendil-works/pi-coding-agent";
import { withoutSecrets } from "./boundary/credentials.ts";
import { confine } from "./confine.ts";
import type { Workspace } from "./workspace.ts";

const WRITE_ERRORS = /read-only file system|EROFS|resource busy/i;
const NETWORK_ERRORS =
  /EAI_AGAIN|ENETUNREACH|ECONNREFUSED|unreachable|resolution|not resolve|connection refused|to connect/i;

function guardedOperations(
  workspace: Workspace,
  text: string,
  ctx: ExtensionContext,
  shellPath?: string,
): BashOperations {
  const { mode, passEnv } = workspace.policy;
  return {
    async exec(command, cwd, options) {
      const env = mode === "full" ? options.env : await withoutSecrets(options.env ?? process.env, passEnv, ctx);
      const { launcher, explanation, finish } = await confine(workspace, { text, cwd }, ctx);
      const remark = (words: string): void => options.onData(Buffer.from(`\n[guard: ${words}]\n`));
      const met = { write: false, network: false };
      const onData = (data: Buffer): void => {
        met.write ||= WRITE_ERRORS.test(data.toString("latin1"));
        met.network ||= NETWORK_ERRORS.test(data.toString("latin1"));
        options.onData(data);
      };
      const run = createLocalBashOperations({ shellPath, launcher }).exec(command, cwd, { ...options, env, onData });
      await Promise.allSettled([run]);
      const { remarks, wasUndone } = finish();
      for (const words of remarks) remark(words);
      const { exitCode } = await run;
      // Logs are full of network errors, so they count only when the command failed.
      if (explanation && (met.write || (met.network && exitCode !== 0))) remark(explanation);
      return { exitCode: wasUndone ? exitCode || 1 : exitCode };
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
      const operations = guardedOperations(workspace, command, ctx, shellPath);
      const input = { command, timeout: Math.min(timeout || Infinity, workspace.policy.limits.toolSeconds) };
      return createBashToolDefinition(cwd, { commandPrefix, operations }).execute(id, input, signal, onUpdate, ctx);
    },
  });
}
