import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, cpus, homedir, tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { Command } from "commander";
import { gte } from "semver";
import { rootDir } from "../scripts/build/places.ts";
import { PI_COMPAT_VERSION } from "../src/base/version.ts";
import type { Host, Setup } from "./machine.ts";
import { formatTable, isMet, type Result } from "./row.ts";

const PI_PACKAGE = "@earendil-works/pi-coding-agent";

const program = new Command("npm run bench --")
  .description(`Times Pier and Pi ${PI_COMPAT_VERSION} in turn, and prints the ratios of their medians.`)
  .option("--node <path>", "the Node for both, 22.19 or later", process.execPath)
  .option("--pier-node <path>", "another Node for Pier alone")
  .option("--only <pattern>", "only the rows whose title matches")
  .option("--runs <count>", "samples for each of the quick rows", Number, 15)
  .option("--keep", "leave the work folder in place")
  .parse();
const options = program.opts<{ node: string; pierNode?: string; only?: string; runs: number; keep?: boolean }>();

const versionOf = (node: string): string => execFileSync(node, ["--version"], { encoding: "utf8" }).trim();

function npm(cwd: string, ...args: string[]): string {
  mkdirSync(cwd, { recursive: true });
  const env = { ...process.env, PATH: `${dirname(options.node)}${delimiter}${process.env.PATH}` };
  return execFileSync("npm", [...args, "--ignore-scripts", "--loglevel=error"], { cwd, env, encoding: "utf8" }).trim();
}

/** Both are installed as a user would install them. */
function installHost(name: Host["name"], node: string, dir: string, packageName: string, spec: string): Host {
  const modulesDir = join(dir, "node_modules");
  if (!existsSync(join(modulesDir, ".bin", "pi"))) npm(dir, "install", "--prefix", dir, spec);
  const command = realpathSync(join(modulesDir, ".bin", "pi"));
  return { name, node, command, modulesDir, sdk: join(modulesDir, packageName, "dist", "index.js") };
}

const LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"];
const canIsolate = spawnSync("env", [...LOOPBACK_ONLY, "true"]).status === 0;

function runPhase(setup: Setup, phase: string, needsNetwork: boolean): Result[] {
  const command = [
    process.execPath,
    ...process.execArgv,
    join(import.meta.dirname, "phase.ts"),
    phase,
    JSON.stringify(setup),
  ];
  // Node 20 reads extra certificates at every start, which would be timed in rows that never use them.
  const env = needsNetwork ? process.env : { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  execFileSync("env", needsNetwork || !canIsolate ? command : [...LOOPBACK_ONLY, ...command], {
    stdio: "inherit",
    env,
  });
  return JSON.parse(readFileSync(join(setup.workDir, `${phase}.json`), "utf8"));
}

if (!gte(versionOf(options.node), "22.19.0")) {
  program.error(
    `error: Pi needs Node 22.19 or later, not ${versionOf(options.node)}\n  hint: npm run bench -- --node <path>`,
  );
}
if (!canIsolate) console.error("warning: without `unshare` and `ip`, the packages' code runs with the network open");

const workDir = realpathSync(mkdtempSync(join(tmpdir(), "pier-bench-")));
try {
  const tarball = join(workDir, npm(rootDir, "pack", "--pack-destination", workDir).split("\n").at(-1) ?? "");
  const piDir = join(homedir(), ".cache", "pier-bench", PI_COMPAT_VERSION);
  const hosts = {
    pi: installHost("pi", options.node, piDir, PI_PACKAGE, `${PI_PACKAGE}@${PI_COMPAT_VERSION}`),
    pier: installHost("pier", options.pierNode ?? options.node, join(workDir, "pier"), "pier-agent", tarball),
  };
  const setup: Setup = { hosts, workDir, runs: options.runs, only: options.only };
  runPhase(setup, "prepare", true);
  const results = [
    runPhase(setup, "start", false),
    runPhase(setup, "install", true),
    runPhase(setup, "wide", false),
  ].flat();
  const nodes = `Pi on Node ${versionOf(hosts.pi.node)}, Pier on Node ${versionOf(hosts.pier.node)}`;
  console.log(`\n${nodes}; ${availableParallelism()} cores of ${cpus()[0]?.model}\n\n${formatTable(results)}`);
  process.exitCode = results.every(isMet) ? 0 : 1;
} finally {
  if (options.keep) console.error(`The work folder is ${workDir}`);
  else rmSync(workDir, { recursive: true, force: true });
}
