import { errorMessage } from "../../../base/errors.ts";
import type { AgentToolResult, AgentToolUpdateCallback } from "../../agent/types.ts";
import type { ExtensionContext } from "../../extensions/types.ts";
import { describeFullOutput } from "../../messages.ts";
import { textResult, withNotes } from "../define.ts";
import { formatSize } from "../truncate.ts";
import type { BashSpawnContext, BashToolDetails, BashToolInput, BashToolOptions } from "./definition.ts";
import { createLocalBashOperations, getShellEnv } from "./local.ts";
import { OutputCollector, type OutputSnapshot } from "./output.ts";

const UPDATE_INTERVAL_MS = 100;

type BashToolResult = AgentToolResult<BashToolDetails | undefined>;

interface BashCall extends BashToolOptions {
  cwd: string;
  signal: AbortSignal | undefined;
  onUpdate: AgentToolUpdateCallback<BashToolDetails | undefined> | undefined;
  ctx: ExtensionContext | undefined;
}

function prepareSpawn(command: string, call: BashCall): BashSpawnContext {
  const ctx = call.exposeSessionEnvironment === false ? undefined : call.ctx;
  const session = {
    PI_SESSION_ID: ctx?.sessionManager?.getSessionId(),
    PI_SESSION_FILE: ctx?.sessionManager?.getSessionFile(),
    PI_PROVIDER: ctx?.model?.provider,
    PI_MODEL: ctx?.model?.id,
    PI_REASONING_LEVEL: ctx?.thinkingLevel,
  };
  // A missing value also removes the one inherited from an outer agent.
  const env = Object.fromEntries(
    Object.entries({ ...getShellEnv(), ...session }).filter(([, value]) => value !== undefined),
  );
  const spawn = { command: call.commandPrefix ? `${call.commandPrefix}\n${command}` : command, cwd: call.cwd, env };
  return call.spawnHook?.(spawn) ?? spawn;
}

function describeOutput(output: OutputSnapshot, ending?: string): string {
  const { content, truncated, lastLinePartial, outputLines, outputBytes, totalLines } = output.truncation;
  const shown = lastLinePartial ? formatSize(outputBytes) : `${outputLines} of ${totalLines} lines`;
  const text = withNotes(content, [truncated && `Only the last ${shown} are shown. ${describeFullOutput(output)}`]);
  return [ending ? text.trimEnd() : text, ending].filter(Boolean).join("\n\n");
}

function present(output: OutputSnapshot, ending?: string): BashToolResult {
  return textResult(describeOutput(output, ending), output.truncation.truncated ? output : undefined);
}

function explainStop(error: unknown): string {
  const reason = errorMessage(error);
  if (reason === "aborted") return "Command aborted";
  return reason.startsWith("timeout:") ? `Command timed out after ${reason.slice("timeout:".length)} seconds` : reason;
}

export async function runBashTool({ command, timeout }: BashToolInput, call: BashCall): Promise<BashToolResult> {
  if (timeout !== undefined && !(timeout >= 0)) throw new Error("timeout must be a positive number of seconds.");
  const { signal, onUpdate, operations = createLocalBashOperations(call) } = call;
  const spawn = prepareSpawn(command, call);
  const output = new OutputCollector();
  const started = Date.now();
  let update: NodeJS.Timeout | undefined;
  let lastUpdate = 0;
  const report = (): void => {
    update = undefined;
    lastUpdate = Date.now();
    onUpdate?.(present(output.snapshot()));
  };
  const onData = (data: Buffer): void => {
    output.add(Buffer.isBuffer(data) ? data : Buffer.from(data));
    if (!onUpdate || update) return;
    const wait = lastUpdate + UPDATE_INTERVAL_MS - Date.now();
    if (wait <= 0) report();
    else update = setTimeout(report, wait);
  };
  const { exitCode } = await operations
    .exec(spawn.command, spawn.cwd, { onData, signal, timeout, env: spawn.env })
    .catch((error: unknown) => {
      throw new Error(describeOutput(output.finish(), explainStop(error)), { cause: error });
    })
    .finally(() => clearTimeout(update));

  const final = output.finish();
  const failure = exitCode === null ? "Command ended without an exit code" : `Command exited with code ${exitCode}`;
  const ending = exitCode === 0 ? (final.truncation.totalBytes === 0 ? "(no output)" : undefined) : failure;
  const structuredContent = {
    output: final.truncation.content,
    truncated: final.truncation.truncated,
    ...(final.fullOutputPath && { full_output_path: final.fullOutputPath }),
    exit_code: exitCode,
    wall_time_seconds: (Date.now() - started) / 1000,
  };
  return { ...present(final, ending), structuredContent, ...(exitCode !== 0 && { isError: true }) };
}
