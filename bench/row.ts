import type { Host, Setup } from "./machine.ts";

/** Takes one measurement. `index` counts from 0, warm-up included. */
export type Sampler = (index: number) => Promise<number>;

export interface Row {
  title: string;
  unit?: "ms" | "MB";
  /** Pi's figure over Pier's must reach this. */
  ratio?: number;
  /** For what Pi cannot do: Pier's own figure must stay under this. */
  limit?: number;
  /** For rows too slow for the usual number. */
  runs?: number;
  /** Samples that are thrown away first. */
  warmUps?: number;
  prepare(setup: Setup, host: Host): Sampler | Promise<Sampler>;
}

export interface Result extends Omit<Row, "prepare"> {
  pi?: number;
  pier: number;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function isSelected({ only }: Setup, title: string): boolean {
  return !only || new RegExp(only, "i").test(title);
}

/** The hosts take turns, so that a busy moment on the machine falls on both. */
export async function measure(setup: Setup, { prepare, ...row }: Row): Promise<Result> {
  const { warmUps = 2, runs = setup.runs } = row;
  const contestants: { sample: Sampler; values: number[] }[] = [];
  for (const host of row.limit ? [setup.hosts.pier] : [setup.hosts.pier, setup.hosts.pi]) {
    contestants.push({ sample: await prepare(setup, host), values: [] });
  }
  for (let index = 0; index < warmUps + runs; index++) {
    for (const { sample, values } of contestants) values.push(await sample(index));
  }
  const [pier = Number.NaN, pi] = contestants.map(({ values }) => median(values.slice(warmUps)));
  return { ...row, pier, pi };
}

export function isMet({ ratio, limit, pi = 0, pier }: Result): boolean {
  return limit ? pier < limit : pi / pier >= (ratio ?? 0);
}

export function formatTable(results: Result[]): string {
  const lines = results.map((result) => {
    const { title, unit = "ms", pi, pier, ratio, limit } = result;
    const figure = (value: number): string => `${value.toFixed(value < 10 ? 1 : 0)} ${unit}`;
    const target = limit ? `under ${limit} ${unit}` : `${ratio}x`;
    const cells = [title, pi ? figure(pi) : "", figure(pier), pi ? `${(pi / pier).toFixed(1)}x` : "", target];
    return `| ${[...cells, isMet(result) ? "yes" : "NO"].join(" | ")} |`;
  });
  return ["| Work | Pi | Pier | Ratio | Must reach | Met |", "|---|--:|--:|--:|--:|---|", ...lines].join("\n");
}
