import { contentText } from "@earendil-works/pi-ai";
import type { AgentToolResult, ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { PierError } from "pier-agent";
import { type Checked, checkValue, readOutput, wantsJson } from "./output.ts";
import type { Step } from "./schema.ts";
import { fillCommand, fillData, fillText, type Values } from "./template.ts";

/** The means by which steps act. */
export interface Host {
  pi: ExtensionAPI;
  ctx: ExtensionCommandContext;
  signal: AbortSignal;
  /** The tools act on a copy, so no progress is real. */
  isRehearsal?: boolean;
}

/** A step with its placeholders filled: what is shown for approval, and then done. */
export type Action = { prompt: string } | { tool: string; args: Record<string, unknown> };

const READING_TOOLS = ["read", "grep", "find", "ls"];

export function planAction({ prompt, tool = "", args = {}, output }: Step, values: Values): Action {
  if (prompt !== undefined) {
    const form = wantsJson(output)
      ? `\n\nEnd by replying with only JSON that matches this schema:\n${JSON.stringify(output)}`
      : "";
    return { prompt: fillText(prompt, values).trimEnd() + form };
  }
  const filled = fillData(args, values) as Record<string, unknown>;
  if (tool === "bash" && typeof args.command === "string") filled.command = fillCommand(args.command, values);
  return { tool, args: filled };
}

export function isSafeToRepeat({ pi }: Host, { repeatable, tool = "" }: Step): boolean {
  const isReadOnly = pi.getAllTools().find(({ name }) => name === tool)?.annotations?.readOnlyHint;
  return repeatable ?? (READING_TOOLS.includes(tool) || isReadOnly === true);
}

/** Sends a prompt, and gives the last reply once the agent has finished. */
export async function ask({ pi, ctx, signal }: Host, prompt: string): Promise<string> {
  await ctx.waitForIdle();
  signal.throwIfAborted();
  const before = ctx.sessionManager.getBranch().length;
  pi.sendUserMessage(prompt);
  await ctx.waitForIdle();
  const messages = ctx.sessionManager
    .getBranch()
    .slice(before)
    .flatMap((entry) => (entry.type === "message" ? entry.message : []));
  const reply = messages.findLast((message) => message.role === "assistant");
  if (reply?.stopReason === "stop") return contentText(reply.content).trim();
  const why = reply
    ? (reply.errorMessage ?? `its reply ended with "${reply.stopReason}"`)
    : "the prompt did not reach it";
  throw new PierError("STEP_FAILED", `the model did not finish: ${why}`);
}

/** The output itself, without the notes that `bash` adds for a model. */
function outputText(tool: string, { content, structuredContent }: AgentToolResult): string {
  const raw = tool === "bash" && (structuredContent as { output?: string } | undefined)?.output;
  return typeof raw === "string" ? raw.replace(/\n+$/, "") : contentText(content);
}

/** With `isUsed`, output that the tool cut short is a fault, since later steps would take a part for the whole. */
export async function callTool(
  { ctx, signal }: Host,
  { tool, args }: { tool: string; args: unknown },
  { output: schema }: Step,
  isUsed: boolean,
): Promise<Checked> {
  const { result, isError } = await ctx.executeTool(tool, args, { signal });
  if (isError) return { fault: contentText(result.content) };
  if (isUsed && result.details?.truncation?.truncated) {
    return { fault: `${tool} cut its output short: write it to a file, and give later steps the file's name` };
  }
  const isStructured = tool !== "bash" && result.structuredContent !== undefined && wantsJson(schema);
  return isStructured ? checkValue(result.structuredContent, schema) : readOutput(outputText(tool, result), schema);
}

/** Runs through the `bash` tool, so that whatever guards that tool guards this too. Gives the fault, if any. */
export async function runCheck({ ctx, signal }: Host, { check }: Step, values: Values): Promise<string | undefined> {
  if (check === undefined) return undefined;
  const { result, isError } = await ctx.executeTool("bash", { command: fillCommand(check, values) }, { signal });
  return isError ? `the check \`${check.trim()}\` failed:\n${contentText(result.content)}` : undefined;
}
