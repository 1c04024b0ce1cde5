import { constants } from "node:os";
import { errorMessage, formatError, PierError } from "../../base/errors.ts";
import { withTimeLimit } from "../../base/time-limit.ts";
import type { ExtensionError } from "../../core/extensions/types.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { note, printDiagnostics } from "../output.ts";
import type { ReservedStdout } from "./stdout.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const STOP_LIMIT_MS = 5000;

function stuck(): PierError {
  return new PierError("HANDLER_STUCK", "an extension is waiting for something that does not come", {
    hint: "--no-extensions, then -e for one at a time, shows which",
  });
}

export function printExtensionError({ extensionPath, event, error }: ExtensionError): void {
  printDiagnostics([{ type: "error", path: extensionPath, message: `${event}: ${error}` }]);
}

const earlyErrors: Error[] = [];
const holdError = (error: Error): void => void earlyErrors.push(error);

/** An extension's stray error may come while others still load. It then waits for `superviseProcess` to report it. */
export function holdUncaughtErrors(): void {
  process.on("uncaughtException", holdError);
}

/**
 * Looks after the process in the modes that have no terminal, and returns the way out. That is an explicit exit,
 * because extensions leave timers and sockets open.
 */
export function superviseProcess(
  runtime: AgentSessionRuntime,
  stdout: ReservedStdout,
  onLeaving?: () => void,
): (code: number) => Promise<never> {
  let leaving: Promise<never> | undefined;

  async function shutDown(code: number): Promise<never> {
    let finalCode = code;
    onLeaving?.();
    reportEarlyErrors();
    try {
      await withTimeLimit(runtime.session.abort(), STOP_LIMIT_MS, stuck).catch((error) => note(formatError(error)));
      await runtime.dispose();
    } catch (error) {
      note(formatError(error));
      finalCode ||= 1;
    }
    await stdout.flush();
    process.exit(finalCode);
  }

  const leave = (code: number): Promise<never> => (leaving ??= shutDown(code));

  let isSignalled = false;
  for (const signal of SIGNALS) {
    process.on(signal, () => {
      const code = 128 + constants.signals[signal];
      if (isSignalled) process.exit(code);
      isSignalled = true;
      void leave(code);
    });
  }
  // Node has nothing left to wait for and the work is unfinished, which must not pass for success.
  process.once("beforeExit", () => {
    note(formatError(stuck()));
    process.exit(1);
  });
  // Nobody is reading any more.
  process.stdout.on("error", () => void leave(128 + constants.signals.SIGPIPE));
  // Reporting that stderr is closed would fail in the same way, without end.
  process.stderr.on("error", () => {});
  function reportUncaught(error: Error): void {
    if (runtime.session.extensionRunner.reportLateError(error)) return;
    printDiagnostics([{ type: "error", message: errorMessage(error) }]);
  }
  function reportEarlyErrors(): void {
    for (const error of earlyErrors.splice(0)) reportUncaught(error);
  }
  process.off("uncaughtException", holdError).on("uncaughtException", reportUncaught);
  // By then the front end listens for extensions' errors.
  setImmediate(reportEarlyErrors);
  return leave;
}
