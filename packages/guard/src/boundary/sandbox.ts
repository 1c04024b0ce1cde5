import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { type ExtensionAPI, getAgentDir } from "@earendil-works/pi-coding-agent";
import { ancestors, realPath, statIfPresent } from "pier-agent";
import type { Gate } from "../network/gate.ts";
import type { Policy } from "../policy.ts";
import { type Boundary, isWithin } from "./boundary.ts";

/** Root keeps its capabilities in a sandbox unless they are dropped, and could then mount anything writable. */
const ISOLATION =
  "--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --new-session --die-with-parent --cap-drop ALL".split(
    " ",
  );

/** Emptied, because they hold the sockets of Docker, systemd, tmux and others that would act on a command's behalf. */
const EMPTIED = ["/tmp", "/run"];

type Mount = { at: string; args: string[] };

export type Sandbox = { program: string } | { missing: string };

export interface Layout {
  boundary: Boundary;
  project: string;
  cwd: string;
  env: Record<string, string>;
  sharesNetwork: boolean;
  gate?: Gate;
}

function isolation(sharesNetwork: boolean): string[] {
  return sharesNetwork ? ISOLATION : [...ISOLATION, "--unshare-net"];
}

/** Finds bubblewrap, never in a folder where the agent could have put its own, and checks that it can start. */
export async function findSandbox(pi: ExtensionAPI, { writable, network }: Policy): Promise<Sandbox> {
  const program = (process.env.PATH ?? "")
    .split(delimiter)
    .map((dir) => join(dir, "bwrap"))
    .filter((path) => isAbsolute(path) && existsSync(path) && !isWithin(writable, path))
    .map(realPath)
    .find((path) => !isWithin(writable, path));
  if (!program) return { missing: "bubblewrap (bwrap) is not installed" };
  const trial = [...isolation(network === true), "/bin/sh", "-c", ":"];
  const { code, stderr } = await pi.exec(program, trial, { timeout: 10_000 });
  return code === 0 ? { program } : { missing: `bubblewrap cannot start: ${stderr.trim()}` };
}

/** A read-only mount does not stop anyone from connecting to a socket on it. */
function listeningSockets(): string[] {
  const bound = new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.+/g));
  return [...bound].flatMap((path) => {
    try {
      return statIfPresent(path)?.isSocket() ? realPath(path) : [];
    } catch {
      // What this user cannot reach needs no cover.
      return [];
    }
  });
}

function planMounts(boundary: Boundary, project: string): Mount[] {
  const { locate } = boundary;
  const writable = (boundary.writable ?? []).filter((folder) => !isWithin(boundary.protected, folder));
  const exists = (path: string): boolean => existsSync(locate(path));
  const bind = (flag: string, at: string): Mount => ({ at, args: [flag, locate(at), at] });
  const empty = (at: string): Mount => ({ at, args: ["--tmpfs", at] });
  const cover = (at: string): Mount =>
    statIfPresent(locate(at))?.isDirectory() ? empty(at) : { at, args: ["--ro-bind", "/dev/null", at] };

  const emptied = EMPTIED.filter(exists).map(realPath);
  // Name resolution, the programs of NixOS, Node, and the project itself can all live in an emptied folder.
  const node = [dirname(dirname(process.execPath)), process.execPath];
  const needed = [realPath("/etc/resolv.conf"), "/run/current-system", ...node, realPath(getAgentDir()), project];
  const restored = needed.filter(
    (path) => exists(path) && isWithin(emptied, path) && !emptied.includes(path) && !isWithin(writable, path),
  );
  const isVisible = (path: string): boolean => !isWithin(emptied, path) || isWithin([...restored, ...writable], path);
  const readOnly = boundary.protected.filter((path) => exists(path) && isWithin(writable, path));
  const covered = [...boundary.hidden, ...listeningSockets()].filter((path) => exists(path) && isVisible(path));
  // A folder can be renamed with all that is mounted below it, unless it is a mount point itself.
  const onTheWay = new Set(
    [...boundary.protected, ...boundary.links, ...writable].flatMap((path) => ancestors(path).slice(1)),
  );
  const pinned = [...onTheWay].filter(
    (dir) => isWithin(writable, dir) && !isWithin(boundary.protected, dir) && statIfPresent(locate(dir))?.isDirectory(),
  );

  // Outer mounts go first. At one path, the last and strictest holds.
  return [
    ...emptied.map(empty),
    ...[...new Set([...writable, ...pinned])].map((dir) => bind("--bind", dir)),
    ...[...restored, ...readOnly].map((path) => bind("--ro-bind", path)),
    ...covered.map(cover),
  ].sort((a, b) => a.at.length - b.at.length);
}

/** The command line that a command's own is appended to. */
export function sandboxLauncher(
  program: string,
  { boundary, project, cwd, env, sharesNetwork, gate }: Layout,
): string[] {
  const mounts = [...planMounts(boundary, project).flatMap(({ args }) => args), ...(gate?.mount ?? [])];
  const variables = Object.entries({ ...env, ...gate?.env }).flatMap((pair) => ["--setenv", ...pair]);
  return [
    program,
    ...isolation(sharesNetwork),
    ...mounts,
    ...variables,
    "--chdir",
    cwd,
    "--",
    ...(gate?.starter ?? []),
  ];
}
