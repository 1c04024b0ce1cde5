/* Everything that this suite takes from npm. It is kept between runs, outside the checkout, and none of it runs here. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { dirname, join, resolve } from "node:path";
import { withFileLock } from "../../src/base/file-lock.ts";
import packages from "./packages.json" with { type: "json" };

const PI = join(import.meta.dirname, "../../dist/pi.cjs");
const DOWNLOADS = join(tmpdir(), `pier-corpus-${userInfo().username}`);

export const CORPUS_AGENT_DIR = join(DOWNLOADS, "agent");
export const ACP_ADAPTER = join(DOWNLOADS, "acp/node_modules/pi-acp/dist/index.js");
export const PI_EXAMPLES = join(DOWNLOADS, "reference/package/examples/extensions");

const REFERENCE = "@earendil-works/pi-coding-agent@1.11.0";

export const sourceOf = ({ name, version }) => `npm:${name}@${version}`;

function run(folder: string, command: string, ...args: string[]) {
  const cwd = resolve(DOWNLOADS, folder);
  mkdirSync(cwd, { recursive: true });
  return execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }).trim();
}

export function download() {
  return withFileLock(
    DOWNLOADS,
    () => {
      const settings = join(CORPUS_AGENT_DIR, "settings.json");
      const installed = existsSync(settings) ? readFileSync(settings, "utf8") : "";
      for (const source of packages.map(sourceOf).filter((source) => !installed.includes(source))) {
        run("agent", process.execPath, PI, "--agent-dir", CORPUS_AGENT_DIR, "install", source);
      }
      // Restores anything that has gone from the store since the last run.
      run("agent", process.execPath, PI, "--agent-dir", CORPUS_AGENT_DIR, "install");
      if (!existsSync(ACP_ADAPTER)) run("acp", "npm", "install", "--prefix", ".", "--ignore-scripts", "pi-acp@0.0.34");
      if (!existsSync(PI_EXAMPLES)) {
        const tarball = run("reference", "npm", "pack", "--silent", REFERENCE);
        run("reference", "tar", "xzf", tarball, "package/examples");
      }
    },
    { timeoutMs: 300_000 },
  );
}

/** Some examples declare dependencies, which Pi too expects their user to install. */
export function installDependenciesOfExample(name: string) {
  const manifest = join(PI_EXAMPLES, name, "package.json");
  if (!existsSync(manifest) || !JSON.parse(readFileSync(manifest, "utf8")).dependencies) return;
  run(dirname(manifest), "npm", "install", "--omit=dev", "--ignore-scripts");
}

/** Pi itself, which is large and so is fetched only for the tests that run it. Gives its package's folder. */
export function downloadPi() {
  const folder = join(DOWNLOADS, "pi/node_modules/@earendil-works/pi-coding-agent");
  const isComplete = existsSync(join(DOWNLOADS, "pi/package-lock.json"));
  if (!isComplete) run("pi", "npm", "install", "--prefix", ".", "--ignore-scripts", REFERENCE);
  return folder;
}
