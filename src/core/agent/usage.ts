import type { Usage } from "@earendil-works/pi-ai";

type Counts = { [name: string]: unknown };

export function emptyUsage(): Usage {
  const counts = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  return { ...counts, totalTokens: 0, cost: { ...counts, total: 0 } };
}

function addCounts(total: object, more: object | undefined): void {
  for (const [name, count] of Object.entries(more ?? {})) {
    if (typeof count === "number") (total as Counts)[name] = Number((total as Counts)[name] ?? 0) + count;
  }
}

/** Undefined when there is nothing to add up. */
export function sumUsage(usages: Iterable<Usage | undefined>): Usage | undefined {
  let total: Usage | undefined;
  for (const usage of usages) {
    if (!usage) continue;
    total ??= emptyUsage();
    addCounts(total, usage);
    addCounts(total.cost, usage.cost);
  }
  return total;
}
