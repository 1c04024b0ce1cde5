import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Config } from "./config.ts";
import { statusOf, textOf } from "./outcome.ts";
import { createRedactor, type Redactor } from "./secrets.ts";

interface CallRef {
  toolCallId: string;
  toolName: string;
  parentToolCallId?: string;
}

const OUTPUT_LIMIT = 2000;

/** Logs each call before it runs, so that a crash leaves a trace of it, and again when it has ended. */
export function auditToolCalls(pi: ExtensionAPI, configOf: () => Config): void {
  let redactor: Promise<Redactor> | undefined;
  /** The arguments as they were logged, for each call whose start is in the log. */
  const logged = new Map<string, string>();
  const rewritten = new Map<string, unknown>();

  async function append(ctx: ExtensionContext, call: CallRef, fields: (redact: Redactor) => object): Promise<void> {
    const { auditFile, secretVariables } = configOf();
    redactor ??= createRedactor(ctx, secretVariables);
    const record = {
      version: 1,
      time: new Date().toISOString(),
      session: ctx.sessionManager.getSessionId(),
      cwd: ctx.cwd,
      call: call.toolCallId,
      parentCall: call.parentToolCallId,
      tool: call.toolName,
      ...fields(await redactor),
    };
    mkdirSync(dirname(auditFile), { recursive: true });
    // One write in append mode, so that lines from several processes do not mix.
    appendFileSync(auditFile, `${JSON.stringify(record)}\n`, { mode: 0o600 });
  }

  const forgetKeys = (): void => {
    redactor = undefined;
  };
  pi.on("agent_start", forgetKeys);
  pi.on("model_select", forgetKeys);

  pi.on("tool_execution_start", async (event, ctx) => {
    await append(ctx, event, (redact) => ({ event: "start", arguments: redact.data(event.args) }));
    logged.set(event.toolCallId, JSON.stringify(event.args));
  });

  pi.on("tool_call", ({ toolCallId }) => {
    if (logged.has(toolCallId)) return undefined;
    return { block: true, reason: `No tool may run while the audit log ${configOf().auditFile} cannot be written.` };
  });

  pi.on("tool_result", ({ toolCallId, input }) => {
    if (JSON.stringify(input) !== logged.get(toolCallId)) rewritten.set(toolCallId, input);
  });

  pi.on("tool_execution_end", async (event, ctx) => {
    const ranWith = rewritten.get(event.toolCallId);
    rewritten.delete(event.toolCallId);
    if (!logged.delete(event.toolCallId)) return;
    await append(ctx, event, (redact) => ({
      event: "end",
      status: statusOf(event),
      durationMs: event.durationMs,
      ranWith: redact.data(ranWith),
      output: redact.excerpt(textOf(event.result?.content), OUTPUT_LIMIT),
    }));
  });
}
