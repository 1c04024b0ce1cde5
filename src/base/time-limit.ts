/** Timers take a larger delay for 1 ms. */
const LONGEST_DELAY_MS = 2 ** 31 - 1;

/** Stops waiting for `work` after `ms`. The work itself cannot be stopped. */
export async function withTimeLimit<T>(work: T | Promise<T>, ms: number, overrun: () => Error): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(overrun()), Math.min(ms, LONGEST_DELAY_MS));
  });
  try {
    return await Promise.race([work, deadline]);
  } finally {
    clearTimeout(timer);
  }
}

export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
