import { once } from "node:events";

export interface ReservedStdout {
  write(text: string): void;
  writeRecord(record: object): void;
  /** Resolves when the reader has caught up, or `signal` is aborted. Undefined when it is not behind. */
  room(signal: AbortSignal): Promise<unknown> | undefined;
  /** Resolves once everything written to stdout and stderr has left the process. */
  flush(): Promise<unknown>;
}

/** Keeps stdout for the answer or the protocol. What extensions log goes to stderr instead. */
export function reserveStdout(): ReservedStdout {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = ((...args: Parameters<typeof write>) => process.stderr.write(...args)) as typeof write;
  return {
    write: (text) => void write(text),
    writeRecord: (record) => void write(`${JSON.stringify(record)}\n`),
    room: (signal) =>
      process.stdout.writableNeedDrain ? once(process.stdout, "drain", { signal }).catch(() => undefined) : undefined,
    flush: () =>
      Promise.all([new Promise((done) => write("", done)), new Promise((done) => process.stderr.write("", done))]),
  };
}
