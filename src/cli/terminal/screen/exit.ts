import { constants } from "node:os";
import { errorCode, formatError } from "../../../base/errors.ts";
import type { Screen } from "./screen.ts";

const DRAIN_LIMIT_MS = 500;
const DRAIN_IDLE_MS = 20;

/** The one way out of the terminal UI. */
export interface Exit {
  readonly isQuitting: boolean;
  /** Runs after the terminal has been given back. */
  onQuit: () => void | Promise<void>;
  quit(code?: number): Promise<never>;
  fail(error: unknown): Promise<never>;
  /** Where errors go that nobody caught. At first they end the program. */
  onUncaught: (error: unknown) => void;
}

function abandon({ tui }: Screen): void {
  try {
    tui.stop({ preserveScreen: true });
  } catch {
    // There is nothing left to restore.
  }
}

/** Restores the terminal and ends the session on every exit: asked for, signalled, crashed or hung up. */
export function manageExit(screen: Screen): Exit {
  let quitting: Promise<never> | undefined;

  async function leave(code: number, lastWords?: string): Promise<never> {
    try {
      // Key releases and replies that are still on their way would otherwise be typed into the shell.
      if (screen.terminal.isDrawing) await screen.terminal.drainInput(DRAIN_LIMIT_MS, DRAIN_IDLE_MS);
      screen.close();
    } catch {
      // The terminal is gone, or the last frame cannot be drawn.
      abandon(screen);
    }
    if (lastWords) process.stderr.write(`${lastWords}\n`);
    try {
      await exit.onQuit();
    } catch (error) {
      process.stderr.write(`${formatError(error)}\n`);
      process.exit(code || 1);
    }
    process.exit(code);
  }

  const exit: Exit = {
    get isQuitting() {
      return quitting !== undefined;
    },
    onQuit() {},
    quit: (code = 0) => (quitting ??= leave(code)),
    fail: (error) => (quitting ??= leave(1, formatError(error))),
    onUncaught: (error) => void exit.fail(error),
  };

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const) {
    process.on(signal, () => {
      const code = 128 + (constants.signals[signal] ?? 0);
      const isFromKeyboard = signal === "SIGINT" || signal === "SIGQUIT";
      if (quitting && isFromKeyboard) process.exit(code);
      if (!(isFromKeyboard && screen.terminal.isLent)) void exit.quit(code);
    });
  }
  const hangUp = (): void => void exit.quit(128 + constants.signals.SIGHUP);
  for (const stream of [process.stdin, process.stdout, process.stderr]) {
    stream.on("error", (error) => (["EIO", "EPIPE"].includes(errorCode(error) ?? "") ? hangUp() : exit.fail(error)));
  }
  process.stdin.on("end", hangUp);
  process.on("uncaughtException", (error) => exit.onUncaught(error));
  return exit;
}
