import { PierError } from "../../base/errors.ts";
import type { AgentSession } from "../../core/agent/session.ts";
import { createHeadlessUI } from "../../core/extensions/headless-ui.ts";
import { appearanceOf } from "../../sdk/appearance.ts";
import { bindRuntime } from "../../sdk/bind-runtime.ts";
import type { ReloadReport } from "../../sdk/reload-changed.ts";
import { holdUncaughtErrors, superviseProcess } from "../agent/headless.ts";
import { launch } from "../agent/launch.ts";
import type { AgentOptions } from "../agent/options.ts";
import { reserveStdout } from "../agent/stdout.ts";
import { streamEvents } from "../agent/wire-event.ts";
import { createDispatcher } from "./dispatch.ts";
import { createRecordReader, MAX_RECORD_CHARS } from "./framing.ts";
import { reportProblems } from "./problems.ts";
import { createRpcUi } from "./ui.ts";

/** Serves commands from stdin until it closes, an extension asks to stop, or a signal comes. */
export async function runRpc(options: AgentOptions): Promise<void> {
  const stdout = reserveStdout();
  holdUncaughtErrors();
  const { runtime, words } = await launch(options);
  if (words.some((word) => word.startsWith("@"))) {
    throw new PierError("RPC_TAKES_NO_FILES", "RPC mode takes no @file arguments", {
      hint: "send the content in a prompt command",
    });
  }
  const ui = createRpcUi(stdout.writeRecord);
  const leave = superviseProcess(runtime, stdout, ui.close);

  function follow(session: AgentSession): void {
    streamEvents(session, stdout);
    const { modelFallbackMessage: message } = runtime;
    reportProblems(ui, [
      ...runtime.takeUnreportedDiagnostics(),
      ...(message ? [{ type: "warning", message } as const] : []),
    ]);
  }

  async function leaveWhenIdle(): Promise<void> {
    await new Promise(setImmediate);
    await dispatcher.drained();
    await runtime.session.waitForIdle();
    await leave(0);
  }

  function reportReload({ failed, diagnostics, ...changes }: ReloadReport): void {
    reportProblems(ui, [...failed.map(({ diagnostic }) => diagnostic), ...diagnostics]);
    stdout.writeRecord({ type: "resources_reloaded", ...changes, failed: failed.map(({ path }) => path) });
  }

  async function reload(): Promise<void> {
    const { reloadChanged } = await import("../../sdk/reload-changed.ts");
    reportReload(await reloadChanged(runtime, { all: true }));
  }

  /** Comes before the first response, so that nothing a client saves after that response goes unseen. */
  async function watch(): Promise<void> {
    const { watchResources } = await import("../../sdk/live-reload.ts");
    watchResources(runtime, { onReload: reportReload, onProblem: (problem) => reportProblems(ui, [problem]) });
  }

  const ready = bindRuntime(runtime, {
    mode: "rpc",
    uiContext: Object.assign(createHeadlessUI(appearanceOf(() => runtime.services)), ui.members),
    onSession: follow,
    commandContextActions: { reload },
    onError: ({ extensionPath, event, error }) =>
      stdout.writeRecord({ type: "extension_error", extensionPath, event, error }),
    // Not awaited: the command that asks for it is one of those that have to finish first.
    shutdownHandler: () => void leaveWhenIdle(),
  }).then(watch);
  const dispatcher = createDispatcher(runtime, stdout, ui, ready);
  const reader = createRecordReader(dispatcher.receive, () =>
    dispatcher.refuse(`a record is longer than the limit of ${MAX_RECORD_CHARS} characters`),
  );
  process.stdin.setEncoding("utf8").on("data", reader.push);
  process.stdin.once("end", async () => {
    reader.end();
    ui.close();
    await dispatcher.drained();
    await leave(0);
  });
  await ready;
}
