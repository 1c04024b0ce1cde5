import { EventEmitter, once } from "node:events";
import type { RateLimit } from "./schema.ts";

/** Counts calls and running commands by name, so that the counts outlast a reload of the files. */
export class Throttle {
  private readonly starts = new Map<string, number[]>();
  private readonly running = new Map<string, number>();
  private readonly vacancies = new EventEmitter().setMaxListeners(0);

  /** Records a call, or throws if it would pass a limit. */
  admit(tool: string, limits: RateLimit[]): void {
    const now = performance.now() / 1000;
    const longest = Math.max(0, ...limits.map(({ seconds }) => seconds));
    const recent = (this.starts.get(tool) ?? []).filter((start) => now - start < longest);
    for (const { calls, seconds } of limits) {
      const wait = (recent.at(-calls) ?? -Infinity) + seconds - now;
      if (wait > 0)
        throw new Error(
          `${tool} is limited to ${calls} calls in ${seconds} seconds. It can be called again in ${Math.ceil(wait)} seconds.`,
        );
    }
    this.starts.set(tool, [...recent, now]);
  }

  /** Takes a place in all the pools at once, so that two tools cannot each hold one that the other waits for. */
  async inPools<T>(
    pools: string[],
    sizes: Map<string, number>,
    signal: AbortSignal | undefined,
    work: () => Promise<T>,
  ): Promise<T> {
    const count = (pool: string): number => this.running.get(pool) ?? 0;
    while (pools.some((pool) => count(pool) >= (sizes.get(pool) ?? Infinity)))
      await once(this.vacancies, "free", { signal });
    for (const pool of pools) this.running.set(pool, count(pool) + 1);
    try {
      return await work();
    } finally {
      for (const pool of pools) this.running.set(pool, count(pool) - 1);
      this.vacancies.emit("free");
    }
  }
}
