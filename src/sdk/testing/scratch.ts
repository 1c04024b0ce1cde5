import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { realPath, writeFileAtomic } from "../../base/files.ts";
import { savePacks } from "../../loader/modules/pack.ts";

/** Contents by relative path. Anything but a string is written as JSON. */
export type FileTree = Record<string, string | object>;

export interface Scratch {
  cwd: string;
  agentDir: string;
  remove(): void;
}

const REDIRECTED = ["HOME", "USERPROFILE", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR", "no_proxy"] as const;
type Environment = Partial<Record<(typeof REDIRECTED)[number], string>>;

/** The real environment, then that of each open scratch. The last one is in force. */
const environments: Environment[] = [];

/** For agents that a test did not close. */
const unremoved = new Set<Scratch["remove"]>();

function removeAll(): void {
  for (const remove of unremoved) remove();
}

function applyLatestEnvironment(): void {
  for (const name of REDIRECTED) {
    const value = environments.at(-1)?.[name];
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

export function writeFiles(dir: string, files: FileTree): void {
  mkdirSync(dir, { recursive: true });
  for (const [name, content] of Object.entries(files)) {
    writeFileAtomic(join(dir, name), typeof content === "string" ? content : JSON.stringify(content), {
      durable: false,
    });
  }
}

/** Extensions find the home and agent folders through the environment, so it points here until `remove`. */
export function createScratch(): Scratch {
  const root = realPath(mkdtempSync(join(tmpdir(), "pier-kit-")));
  const home = join(root, "home");
  const agentDir = join(home, ".pi", "agent");
  // A proxy could not reach the scripted model.
  const no_proxy = `${process.env.no_proxy || process.env.NO_PROXY || "localhost"},127.0.0.1`;
  const environment = { HOME: home, USERPROFILE: home, PI_CODING_AGENT_DIR: agentDir, no_proxy };
  if (environments.length === 0)
    environments.push(Object.fromEntries(REDIRECTED.map((name) => [name, process.env[name]])));
  environments.push(environment);
  applyLatestEnvironment();

  function remove(): void {
    unremoved.delete(remove);
    environments.splice(environments.indexOf(environment), 1);
    applyLatestEnvironment();
    if (environments.length === 1) environments.pop();
    // Saved any later, the compile cache would bring the folder back.
    savePacks();
    rmSync(root, { recursive: true, force: true });
  }

  unremoved.add(remove);
  process.off("exit", removeAll).on("exit", removeAll);
  return { cwd: join(root, "project"), agentDir, remove };
}
