import type { AssistantMessage } from "@earendil-works/pi-ai";
import { errorCode, PierError } from "../../base/errors.ts";
import { plainText } from "../../base/plain-text.ts";
import type { AgentSession } from "../../core/agent/session.ts";
import type { AgentSessionEvent } from "../../core/agent/session-types.ts";
import { describeFailure, type Failure } from "../../core/models/failure.ts";
import { noModelError } from "../../core/models/guidance.ts";
import { bindRuntime } from "../../sdk/bind-runtime.ts";
import { note, printDiagnostics } from "../output.ts";
import { holdUncaughtErrors, printExtensionError, superviseProcess } from "./headless.ts";
import { launch } from "./launch.ts";
import type { AgentOptions } from "./options.ts";
import { readInitialPrompts, readPipedInput } from "./prompts.ts";
import { reserveStdout } from "./stdout.ts";
import { streamEvents } from "./wire-event.ts";

/** Why the reply is not a whole answer, if it is not. */
function faultOf(reply: AssistantMessage): Failure | undefined {
  if (reply.stopReason === "aborted") return { message: "the run was stopped before the model had finished" };
  if (reply.stopReason === "length") {
    const hint = 'ask it to go on with `pi -c`, or raise the model\'s "maxTokens" in models.json';
    return { message: "the reply was cut off at the model's output limit", hint };
  }
  if (reply.stopReason !== "error") return undefined;
  const { message, hint } = describeFailure(reply);
  return { message: `${reply.provider}/${reply.model}: ${message}`, hint };
}

/** What JSON mode tells through its events. A wait is explained only to somebody who is watching. */
function reportSetback(event: AgentSessionEvent): void {
  if (event.type === "compaction_end" && event.errorMessage && event.reason !== "manual") {
    printDiagnostics([{ type: "warning", message: event.errorMessage }]);
  } else if (event.type === "auto_retry_start" && process.stderr.isTTY) {
    const { attempt, maxAttempts, delayMs } = event;
    note(`The request failed. Retry ${attempt} of ${maxAttempts} follows in ${Math.ceil(delayMs / 1000)} s.`);
  }
}

/** Print and JSON mode: runs the prompts in turn and exits. */
export async function runPrint(options: AgentOptions): Promise<void> {
  const isJson = options.mode === "json";
  const stdout = reserveStdout();
  const piped = await readPipedInput();
  holdUncaughtErrors();
  const { runtime, words } = await launch(options, { unattended: printDiagnostics });
  const prompts = await readInitialPrompts(words, piped, runtime.services.settingsManager.getImageAutoResize());
  if (prompts.length === 0 && !isJson) {
    throw new PierError("NO_PROMPT", "there is no prompt to answer", {
      hint: 'give one, as in `pi -p "Explain this project"`, or pipe one in',
    });
  }
  const leave = superviseProcess(runtime, stdout);
  const sessions: AgentSession[] = [];
  let reply: AssistantMessage | undefined;
  let wantsShutdown = false;

  function follow(session: AgentSession): void {
    printDiagnostics(runtime.takeUnreportedDiagnostics());
    if (session.model && runtime.modelFallbackMessage)
      printDiagnostics([{ type: "warning", message: runtime.modelFallbackMessage }]);
    sessions.push(session);
    if (isJson) streamEvents(session, stdout);
    else session.subscribe(reportSetback);
    session.subscribe((event) => {
      if (event.type === "message_end" && event.message.role === "assistant") reply = event.message;
    });
  }

  if (isJson) stdout.writeRecord(runtime.session.sessionManager.getHeader());
  try {
    await bindRuntime(runtime, {
      mode: isJson ? "json" : "print",
      onSession: follow,
      onError: printExtensionError,
      onNotice: (message, type = "info") => (type === "info" ? note(message) : printDiagnostics([{ type, message }])),
      shutdownHandler: () => (wantsShutdown = true),
    });
    // An extension may have set the agent to work as it started.
    await runtime.session.waitForIdle();
    for (const { text, images } of prompts) {
      if (wantsShutdown || runtime.session.exitCode || (reply && faultOf(reply))) break;
      await runtime.session.prompt(text, { images });
      await runtime.session.waitForIdle();
    }
  } catch (error) {
    await runtime.dispose();
    await stdout.flush();
    throw errorCode(error) === "NO_MODEL" ? noModelError(runtime.modelFallbackMessage) : error;
  }

  const fault = reply && faultOf(reply);
  if (!isJson) {
    const answer = reply?.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
    if (answer) stdout.write(`${process.stdout.isTTY ? plainText(answer) : answer}\n`);
    if (fault) printDiagnostics([{ type: "error", ...fault }]);
  }
  // In JSON mode a failed reply is an event like any other, and Pi's clients expect a zero exit after it.
  // A `session_shutdown` handler may still choose the status. `leave` reports a failure of this.
  await Promise.allSettled([runtime.dispose()]);
  const chosen = sessions.findLast(({ exitCode }) => exitCode)?.exitCode || Number(process.exitCode);
  await leave(chosen || (fault && !isJson ? 1 : 0));
}
