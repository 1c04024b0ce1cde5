import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";

/** The bytes that a terminal sends for keys that tests press by name. */
export const KEYS = {
  enter: "\r",
  tab: "\t",
  escape: "\x1b[27u",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  "shift+enter": "\x1b[13;2u",
  "shift+tab": "\x1b[Z",
  "alt+enter": "\x1b[13;3u",
  "alt+up": "\x1b[1;3A",
  "ctrl+home": "\x1b[1;5H",
} as const;

export type KeyName = keyof typeof KEYS | `ctrl+${string}`;

export interface TerminalOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  columns?: number;
  rows?: number;
}

export type ScreenTest = string | RegExp | ((screen: string) => boolean);

export type TestTerminal = ReturnType<typeof openTerminal>;

function bytesFor(key: KeyName): string {
  return KEYS[key as keyof typeof KEYS] ?? String.fromCharCode(key.charCodeAt("ctrl+".length) & 0x1f);
}

function passes(test: ScreenTest, screen: string): boolean {
  if (typeof test === "function") return test(screen);
  return typeof test === "string" ? screen.includes(test) : test.test(screen);
}

/** Runs a program in a real pseudo-terminal, and reads its screen through a terminal emulator. */
export function openTerminal(command: string, args: string[], options: TerminalOptions) {
  const { cwd, env, columns: cols = 100, rows = 40 } = options;
  const emulator = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const child = spawn(command, args, { cwd, cols, rows, name: "xterm-256color", env: { ...env } });
  const watchers = new Set<() => void>();
  let output = "";
  let running = true;

  child.onData((data) => {
    output += data;
    emulator.write(data, () => {
      for (const watcher of watchers) watcher();
    });
  });
  emulator.onData((reply) => running && child.write(reply));
  const exited = new Promise<{ exitCode: number; signal?: number }>((resolve) => {
    child.onExit((status) => {
      running = false;
      emulator.write("", () => resolve(status));
    });
  });

  const linesFrom = (first: number): string => {
    const buffer = emulator.buffer.active;
    const lineAt = (index: number) => buffer.getLine(first + index)?.translateToString(true) ?? "";
    return Array.from({ length: buffer.length - first }, (_, index) => lineAt(index).trimEnd()).join("\n");
  };
  const screen = (): string => linesFrom(emulator.buffer.active.baseY);

  /** Resolves with the screen as soon as it passes `test`, and rejects if the program ends first. */
  const waitFor = (test: ScreenTest, timeoutMs = 30_000): Promise<string> =>
    new Promise((resolve, reject) => {
      const giveUp = (): void => {
        clearTimeout(timer);
        watchers.delete(check);
        reject(new Error(`the screen never showed ${test}:\n${screen()}`));
      };
      const timer = setTimeout(giveUp, timeoutMs);
      void exited.then(giveUp);
      const check = (): void => {
        // A frame can arrive in pieces, and a terminal shows none of it before its end.
        if (emulator.modes.synchronizedOutputMode) return;
        const current = screen();
        if (!passes(test, current)) return;
        clearTimeout(timer);
        watchers.delete(check);
        resolve(current);
      };
      watchers.add(check);
      check();
    });

  return {
    pid: child.pid,
    /** For colours, modes and the cursor. */
    emulator,
    exited,
    screen,
    /** The screen and what has scrolled off it. */
    scrollback: (): string => linesFrom(0),
    /** Every byte that the program wrote. */
    output: (): string => output,
    waitFor,
    waitForGone: (test: ScreenTest): Promise<string> => waitFor((current) => !passes(test, current)),
    type: (text: string): void => child.write(text),
    paste: (text: string): void => child.write(`\x1b[200~${text}\x1b[201~`),
    press: (...keys: KeyName[]): void => child.write(keys.map(bytesFor).join("")),
    /** Enters a message or a command. A paste opens no completion menu, which Enter would act on. */
    submit: (text: string): void => child.write(`\x1b[200~${text}\x1b[201~\r`),
    resize(columns: number, newRows: number): void {
      emulator.resize(columns, newRows);
      child.resize(columns, newRows);
    },
    async close(): Promise<void> {
      if (running) child.kill("SIGKILL");
      await exited;
    },
  };
}
