import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { PierError } from "../../base/errors.ts";
import { ancestors, isInside } from "../../base/paths.ts";
import { runChild } from "../child.ts";
import { type Manifest, nameAndVersion, readManifest } from "../manifest.ts";
import { type Session, warn } from "../session.ts";
import { isPackageName } from "../source.ts";
import type { Placement } from "./paths.ts";

const EVENTS = ["preinstall", "install", "postinstall"];
const KEPT_OUTPUT = 2000;

export interface InstallScript {
  name: string;
  version?: string;
  event: string;
  command: string;
  dir: string;
  optional?: true;
}

/** What npm would run for a package: its install scripts, an implied addon build, and `prepare` for a repository. */
export function installScriptsOf(dir: string, manifest: Manifest, { artifact, optional }: Placement): InstallScript[] {
  const scripts = { ...manifest.scripts };
  const buildsAddon = manifest.gypfile !== false && existsSync(join(dir, "binding.gyp"));
  if (buildsAddon && !scripts.install && !scripts.preinstall) scripts.install = "node-gyp rebuild";
  const { name = basename(dir), version } = nameAndVersion(manifest);
  return [...EVENTS, ...(artifact.commit ? ["prepare"] : [])].flatMap((event) => {
    const command = scripts[event];
    return typeof command === "string" && command ? [{ name, version, event, command, dir, optional }] : [];
  });
}

/** The commands of the package's dependencies, then this Node, then the `node-gyp` that comes with its npm. */
function searchPath(session: Session, dir: string): string {
  const bins = ancestors(dir)
    .filter((folder) => isInside(session.staging, folder))
    .map((folder) => join(folder, "node_modules", ".bin"));
  const nodeDir = dirname(process.execPath);
  const gyp = join(nodeDir, "../lib/node_modules/npm/node_modules/.bin");
  return [...bins, nodeDir, process.env.PATH, gyp].join(delimiter);
}

/** Resolves with the end of the script's output if it failed. */
async function runScript(
  session: Session,
  { name, version, event, command, dir }: InstallScript,
): Promise<string | undefined> {
  const env = {
    ...process.env,
    PATH: searchPath(session, dir),
    npm_lifecycle_event: event,
    npm_package_name: name,
    npm_package_version: version,
    npm_package_json: join(dir, "package.json"),
    npm_node_execpath: process.execPath,
  };
  let output = "";
  const { exitCode } = await runChild(command, [], {
    shell: true,
    cwd: dir,
    env,
    signal: session.signal,
    onData: (data) => (output = (output + data).slice(-KEPT_OUTPUT)),
  });
  return exitCode === 0 ? undefined : `${output}It ended with ${exitCode}.`;
}

/** Packages in an order in which each follows those that it depends on, and so finds them built. */
function dependenciesFirst(scripts: InstallScript[], within: string): InstallScript[] {
  const ordered = new Set<InstallScript>();
  const seen = new Set<string>();
  const visit = (dir: string): void => {
    if (seen.has(dir)) return;
    seen.add(dir);
    const { dependencies, optionalDependencies } = readManifest(dir);
    for (const name of Object.keys({ ...dependencies, ...optionalDependencies }).filter(isPackageName)) {
      const candidates = ancestors(dir).filter((folder) => isInside(within, folder));
      const found = candidates.map((folder) => join(folder, "node_modules", name)).find(existsSync);
      if (found) visit(found);
    }
    for (const script of scripts) if (script.dir === dir) ordered.add(script);
  };
  for (const { dir } of scripts) visit(dir);
  return [...ordered];
}

export async function runInstallScripts(session: Session, scripts: InstallScript[]): Promise<void> {
  for (const script of dependenciesFirst(scripts, session.staging)) {
    const what = `the ${script.event} script of ${script.name}`;
    session.context.onProgress?.(`Running ${what}`);
    const failure = await runScript(session, script);
    if (failure && script.optional) warn(session, `${what} failed, but that dependency is optional`);
    else if (failure) {
      throw new PierError("SCRIPT_FAILED", `${what} failed`, {
        detail: `${failure} Nothing was changed.`,
        hint: "fix the cause above, or install with --no-allow-scripts",
      });
    }
  }
}
