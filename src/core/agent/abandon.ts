/** Long enough for a tool to kill its processes and hand in what they printed. */
const GRACE_MS = 3000;

/** Stops waiting for work that ignores an abort, so that no tool or handler can hold a session for ever. */
export async function unlessAbandoned<T>(work: T | Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  let startGrace = (): void => undefined;
  const abandoned = new Promise<never>((_, reject) => {
    startGrace = () => {
      timer = setTimeout(
        () => reject(new Error("Operation aborted, but it did not stop and may still be running")),
        GRACE_MS,
      );
    };
  });
  if (signal?.aborted) startGrace();
  else signal?.addEventListener("abort", startGrace);
  try {
    return await Promise.race([work, abandoned]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", startGrace);
  }
}
