import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { REAL_PACKAGES, REAL_TOOLS, range } from "../fixtures.ts";
import { type Host, type Machine, machine, type Setup } from "../machine.ts";
import { connectModel, printSampler } from "../model.ts";
import { isSelected, type Row, type Sampler } from "../row.ts";
import { timeToFirstKey } from "./terminal.ts";

const FIRST_START = "The first start after installing real packages";
const FIRST_STARTS = 3;

const withPackages = (setup: Setup, host: Host, index = 0): Machine => machine(setup, host, `real-${index}`);

/** Each first start needs an installation of its own. Installing is not timed here, so npm may share its downloads. */
export async function installRealPackages(setup: Setup): Promise<void> {
  if (!REAL_PACKAGE_ROWS.some(({ title }) => isSelected(setup, title))) return;
  for (const host of Object.values(setup.hosts)) {
    for (const index of range(isSelected(setup, FIRST_START) ? FIRST_STARTS : 1)) {
      const box = withPackages(setup, host, index);
      box.env.npm_config_cache = join(setup.workDir, "npm-cache");
      for (const source of REAL_PACKAGES) await box.run(["install", source]);
    }
  }
}

/** Turns a sampler of time into one of the process's peak resident memory. */
export function peakMemory(box: Machine, run: Sampler): Sampler {
  const [probe, report] = [join(box.dir, "probe.cjs"), join(box.dir, "peak")];
  const save = `require("fs").writeFileSync(${JSON.stringify(report)}, String(process.resourceUsage().maxRSS))`;
  writeFileSync(probe, `delete process.env.NODE_OPTIONS; process.on("exit", () => ${save});`);
  box.env.NODE_OPTIONS = `--require ${JSON.stringify(probe)}`;
  return async (index) => {
    await run(index);
    return Number(readFileSync(report, "utf8")) / 1024;
  };
}

export const REAL_PACKAGE_ROWS: Row[] = [
  {
    title: FIRST_START,
    ratio: 8,
    runs: FIRST_STARTS,
    warmUps: 0,
    prepare: (setup, host) => async (index) =>
      (await printSampler(withPackages(setup, host, index), { tools: REAL_TOOLS }))(index),
  },
  {
    title: "`pi -p`, real packages, warm",
    ratio: 2,
    prepare: (setup, host) => printSampler(withPackages(setup, host), { tools: REAL_TOOLS }),
  },
  {
    title: "Terminal ready for typing, real packages",
    ratio: 4,
    async prepare(setup, host) {
      const box = withPackages(setup, host);
      await connectModel(box);
      return () => timeToFirstKey(box);
    },
  },
  {
    title: "`pi list`, real packages",
    ratio: 3.5,
    prepare: (setup, host) => async () => {
      const { ms, stdout } = await withPackages(setup, host).run(["list"]);
      assert.match(stdout, /pi-mermaid/);
      return ms;
    },
  },
  {
    title: "Peak memory, real packages",
    unit: "MB",
    ratio: 1.4,
    runs: 5,
    async prepare(setup, host) {
      const box = withPackages(setup, host);
      return peakMemory(box, await printSampler(box, { tools: REAL_TOOLS }));
    },
  },
];
