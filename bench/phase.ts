/* Measures the rows of one phase, and leaves the results in the work folder. `run.ts` starts it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Setup } from "./machine.ts";
import { formatTable, isSelected, measure, type Result } from "./row.ts";
import { AGENT_ROWS, NO_PACKAGES } from "./rows/agent.ts";
import { INSTALL_ROWS } from "./rows/installs.ts";
import { LOCAL_SOURCE_ROWS } from "./rows/local-sources.ts";
import { installRealPackages, REAL_PACKAGE_ROWS } from "./rows/real-packages.ts";
import { TERMINAL_ROWS } from "./rows/terminal.ts";

const [phase = "", setupJson = ""] = process.argv.slice(2);
const setup: Setup = JSON.parse(setupJson);
const PHASES = {
  prepare: [],
  start: [NO_PACKAGES, ...REAL_PACKAGE_ROWS],
  install: INSTALL_ROWS,
  wide: [...AGENT_ROWS, ...TERMINAL_ROWS, ...LOCAL_SOURCE_ROWS],
};

if (phase === "prepare") await installRealPackages(setup);
const results: Result[] = [];
for (const row of PHASES[phase as keyof typeof PHASES].filter(({ title }) => isSelected(setup, title))) {
  const result = await measure(setup, row);
  console.error(formatTable([result]).split("\n").at(-1));
  results.push(result);
}
writeFileSync(join(setup.workDir, `${phase}.json`), JSON.stringify(results));
// The rows' servers are still listening.
process.exit();
