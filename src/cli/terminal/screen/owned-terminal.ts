import { format } from "node:util";
import { ProcessTerminal, type ProgramStatus } from "@earendil-works/pi-tui";

const CONSOLE_METHODS = ["log", "info", "debug", "warn", "error"] as const;
/** A signal that was sent while a child blocked this process is delivered only after the child has ended. */
const SIGNAL_DELAY_MS = 250;

/** Sends `console.*` and stderr to `receive`. Writes to stdout pass, since extensions signal the terminal with them. */
function captureLogs(receive: (text: string) => void): () => void {
  const original = CONSOLE_METHODS.map((name) => [name, console[name]]);
  const writeError = process.stderr.write;
  for (const name of CONSOLE_METHODS) console[name] = (...values: unknown[]) => receive(format(...values));
  process.stderr.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    receive(Buffer.from(chunk).toString());
    const done = rest.at(-1);
    if (typeof done === "function") process.nextTick(done);
    return true;
  };
  return () => {
    Object.assign(console, Object.fromEntries(original));
    process.stderr.write = writeError;
  };
}

/** The terminal while Pier draws on it. Whoever stops the screen, an extension included, gets it back as it was. */
export class OwnedTerminal extends ProcessTerminal {
  onLog: (text: string) => void = () => {};
  /** Sees each key before the screen acts on it. */
  onKey: (data: string) => void = () => {};
  private releaseLogs: (() => void) | undefined;
  private lentUntil = 0;
  private isWorking = false;
  private readonly questions = new Set<Partial<ProgramStatus>>();

  get isDrawing(): boolean {
    return this.releaseLogs !== undefined;
  }

  /** Whether another program has the keyboard, so that a Ctrl+C was meant for it. */
  get isLent(): boolean {
    return Date.now() < this.lentUntil;
  }

  /** Some terminals mark a tab whose program is working, or is waiting for the user. */
  setWorking(isWorking: boolean): void {
    this.isWorking = isWorking;
    const question = [...this.questions].at(-1);
    const state = question ? "blocked" : isWorking ? "working" : "idle";
    this.setProgramStatus({ app: "pier", state, ...question });
  }

  /** Reports a question until the returned function is called. */
  block({ kind, message }: Pick<ProgramStatus, "kind" | "message">): () => void {
    const question = { kind, message };
    this.questions.add(question);
    this.setWorking(this.isWorking);
    return () => {
      this.questions.delete(question);
      this.setWorking(this.isWorking);
    };
  }

  override start(onInput: (data: string) => void, onResize: () => void): void {
    if (this.isLent) this.lentUntil = Date.now() + SIGNAL_DELAY_MS;
    this.releaseLogs ??= captureLogs((text) => this.onLog(text));
    super.start((data) => {
      this.onKey(data);
      onInput(data);
    }, onResize);
  }

  override stop(): void {
    this.lentUntil = Number.POSITIVE_INFINITY;
    this.releaseLogs?.();
    this.releaseLogs = undefined;
    super.stop();
  }
}
