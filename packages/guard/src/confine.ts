import { existsSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { realPath, resolvePath } from "pier-agent";
import { isWithin } from "./boundary/boundary.ts";
import { linkTarget, traceLinks } from "./boundary/links.ts";
import { findRuleFiles } from "./boundary/protected.ts";
import { sandboxLauncher } from "./boundary/sandbox.ts";
import { watchPaths } from "./boundary/sentinel.ts";
import { describePolicy } from "./policy.ts";
import type { Workspace } from "./workspace.ts";

/** The variables that move the caches which an install or a build fails without, and where those usually are. */
const CACHES = {
  npm_config_cache: "~/.npm",
  YARN_CACHE_FOLDER: "~/.cache/yarn",
  PIP_CACHE_DIR: "~/.cache/pip",
  UV_CACHE_DIR: "~/.cache/uv",
  GOCACHE: "~/.cache/go-build",
};

export interface Command {
  /** As a rehearsal's report shows it. */
  text: string;
  cwd: string;
  /** False leaves it with no network, whatever the policy allows. */
  network?: boolean;
}

/** How one command is to be started, and what must follow it. */
export interface Confinement {
  /** What its words are appended to. Empty without a sandbox. */
  launcher: string[];
  /** What to tell the model if the sandbox may have made the command fail. */
  explanation: string;
  /** To be called once the command has ended. Each remark is for the model. */
  finish(): { remarks: string[]; wasUndone: boolean };
}

interface Enclosure {
  launcher: string[];
  close(): { restored: string[]; refused?: string[] };
}

/** A missing `.pi/` gets an empty folder to mount over, so that Pier never sees one that a command made. */
function reserveConfigDir({ policy, rehearsal }: Workspace): () => void {
  const dir = join(policy.project, CONFIG_DIR_NAME);
  if (rehearsal || !isWithin(policy.writable, dir) || existsSync(dir) || linkTarget(dir)) return () => {};
  mkdirSync(dir, { recursive: true });
  return () => {
    if (existsSync(dir) && readdirSync(dir).length === 0) rmdirSync(dir);
  };
}

function privateFolders({ policy, tempDir }: Workspace): Record<string, string> {
  const moved = Object.entries(CACHES)
    .filter(([name, usual]) => !isWithin(policy.writable, realPath(resolvePath(process.env[name] ?? usual))))
    .map(([name]) => [name, join(tempDir, ".cache", name)]);
  return { TMPDIR: tempDir, ...Object.fromEntries(moved) };
}

async function inSandbox(program: string, workspace: Workspace, command: Command): Promise<Enclosure> {
  const { project } = workspace.policy;
  const shared = await workspace.sharedFiles();
  workspace.rehearsal?.copy.prepare();
  const boundary = workspace.boundary();
  const network = command.network === false ? [] : workspace.policy.network;
  const gate =
    network !== true && network.length > 0 ? await (await import("./network/gate.ts")).openGate(network) : undefined;
  const release = reserveConfigDir(workspace);
  const missing = boundary.protected.filter((path) => !existsSync(boundary.locate(path)));
  const exposed = [...missing, ...boundary.links]
    .filter((path) => isWithin(boundary.writable ?? [], path))
    .map(boundary.locate);
  const restore = watchPaths(() => exposed);
  return {
    launcher: sandboxLauncher(program, {
      boundary: { ...boundary, protected: [...boundary.protected, ...shared] },
      project,
      cwd: realPath(command.cwd),
      env: privateFolders(workspace),
      sharesNetwork: network === true,
      gate,
    }),
    close() {
      const refused = gate?.close();
      const restored = restore();
      release();
      return { restored, refused };
    },
  };
}

function watchRulesOnly({ policy }: Workspace, ctx: ExtensionContext): Enclosure {
  const withLinks = (path: string): string[] => {
    const { real, links } = traceLinks(path);
    return [real, ...links];
  };
  const restore = watchPaths(() => findRuleFiles(policy, ctx).flatMap(withLinks));
  return { launcher: [], close: () => ({ restored: restore() }) };
}

async function explain({ policy, sharedFiles }: Workspace): Promise<string> {
  const [shared] = await sharedFiles();
  const links = shared ? ` What has a hard link outside those folders is read-only, such as ${shared}.` : "";
  return `It ran in a sandbox. ${describePolicy(policy)}${links}`;
}

/** A command that needed a sandbox and has none gets here only with the user's consent. */
export async function confine(workspace: Workspace, command: Command, ctx: ExtensionContext): Promise<Confinement> {
  const sandbox = workspace.policy.mode === "full" ? undefined : await workspace.sandbox();
  const program = sandbox && "program" in sandbox ? sandbox.program : undefined;
  const explanation = program ? await explain(workspace) : "";
  const { launcher, close } = program ? await inSandbox(program, workspace, command) : watchRulesOnly(workspace, ctx);
  workspace.rehearsal?.ran.push(command.text);
  process.once("exit", close);
  return {
    launcher,
    explanation,
    finish() {
      process.off("exit", close);
      const { restored, refused = [] } = close();
      const remarks = [
        ...restored.map((path) => `Only the user may change ${path}. The change was undone.`),
        ...refused
          .slice(0, 5)
          .map((address) => `${address} was refused. The user can list it under \`network\` in guard.yaml.`),
      ];
      return { remarks, wasUndone: restored.length > 0 };
    },
  };
}
