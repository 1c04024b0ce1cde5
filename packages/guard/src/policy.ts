import { homedir } from "node:os";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import {
  type ConfigFile,
  findPackageConfig,
  findProjectRoot,
  findRepositoryRoot,
  isInside,
  type KeyPath,
  PierError,
  readConfigFile,
  realPath,
  resolvePath,
  statIfPresent,
} from "pier-agent";
import { isWithin } from "./boundary/boundary.ts";
import { agentCredentialFiles, homeCredentialFiles } from "./boundary/credentials.ts";
import { isPartOf, type Network, objectToHost, resolveNetwork } from "./network/hosts.ts";
import { DEFAULT_LIMITS, GUARD_SCHEMA, type GuardFile, type Limits, MODES, type Mode, type Rule } from "./schema.ts";

/** The flags and every configuration file, combined. */
export interface Policy {
  mode: Mode;
  network: Network;
  rehearse: boolean;
  /** A real path. */
  project: string;
  /** What a relative path starts from: the project, and the folder that holds `.pi/` where that is another. */
  roots: string[];
  /** The real paths of the folders that may change, the project among them. */
  writable: string[];
  protected: string[];
  hidden: string[];
  /** The credential files that the user lets the agent read. */
  readable: string[];
  /** The variables that reach a command although they look like secrets. */
  passEnv: string[];
  /** The tools that the user knows to change nothing. */
  readOnlyTools: string[];
  /** One list for each file. A call must satisfy them all. */
  rules: Rule[][];
  /** Those of the lists that can grant something. */
  userRules: Rule[][];
  limits: Limits;
  /** Attempts to loosen, which were ignored. */
  warnings: string[];
}

export interface Flags {
  mode: unknown;
  rehearse: boolean;
}

type File = ConfigFile<GuardFile>;
/** The network depends on the mode, unless a file sets it, and the mode is known last. */
type Draft = Omit<Policy, "network"> & { network?: Network };

/** The home folder holds what runs at every login, so it never counts as a project. A cron job starts there. */
function holdsHome(dir: string): boolean {
  return isInside(dir, realPath(homedir()));
}

function findProject(cwd: string): string {
  const repository = findRepositoryRoot(cwd);
  return repository && !holdsHome(repository) ? repository : cwd;
}

function readLimits({ value, errorAt }: File): [keyof Limits, number][] {
  return Object.entries(value.limits ?? {}).map(([name, limit]) => {
    if (limit !== "off" && !(typeof limit === "number" && limit > 0))
      throw errorAt(["limits", name], "must be a number above 0, or off");
    return [name as keyof Limits, limit === "off" ? Infinity : limit];
  });
}

function readNetwork({ value: { network }, errorAt }: File): Network | undefined {
  if (!Array.isArray(network)) return network === false ? [] : network;
  for (const [index, host] of network.entries()) {
    const objection = objectToHost(host);
    if (objection) throw errorAt(["network", index], objection);
  }
  return network;
}

function readFolders({ value, errorAt }: File): string[] {
  return (value.writable ?? []).map((folder, index) => {
    const path = resolvePath(folder, "/");
    if (!/^[~/]|^\w:/.test(folder))
      throw errorAt(["writable", index], "must be absolute, or begin with ~", "the project is writable already");
    if (!statIfPresent(path)?.isDirectory())
      throw errorAt(["writable", index], "is not a folder", `create ${path}, or remove the line`);
    if (realPath(path) === "/") throw errorAt(["writable", index], "cannot be the root folder", "use `mode: full`");
    return path;
  });
}

/** A folder that is named by a way through another could be swapped for a link, and adds nothing otherwise. */
function outermost(folders: string[]): string[] {
  const isCovered = (folder: string, all: string[]): boolean =>
    all.some((other) => other !== folder && isInside(other, folder));
  const real = folders.filter((folder) => !isCovered(folder, folders)).map(realPath);
  return [...new Set(real)].filter((folder) => !isCovered(folder, real));
}

function addRestrictions(policy: Draft, { value, errorAt }: File): void {
  for (const key of ["protected", "hidden"] as const) {
    for (const [index, path] of (value[key] ?? []).entries()) {
      if (path.includes("*")) throw errorAt([key, index], "cannot hold a wildcard", "name a file or a folder");
      policy[key].push(...new Set(policy.roots.map((root) => resolvePath(path, root))));
    }
  }
  policy.rehearse ||= value.rehearse ?? false;
  policy.rules.push(value.rules ?? []);
}

function applyUserFile(policy: Draft, file: File): void {
  policy.mode = file.value.mode ?? policy.mode;
  policy.network = readNetwork(file) ?? policy.network;
  policy.writable.push(...readFolders(file));
  policy.readable.push(...(file.value.readable ?? []).map((path) => resolvePath(path, homedir())));
  policy.passEnv.push(...(file.value.passEnv ?? []));
  policy.readOnlyTools.push(...(file.value.readOnlyTools ?? []));
  for (const [name, limit] of readLimits(file)) policy.limits[name] = limit;
  addRestrictions(policy, file);
}

function applyProjectFile(policy: Draft, file: File): void {
  const { mode = policy.mode, writable } = file.value;
  const tightens = (keys: KeyPath, isStricter: boolean): boolean => {
    if (!isStricter)
      policy.warnings.push(file.errorAt(keys, "is ignored: a project can only tighten the guard").message);
    return isStricter;
  };
  const network = readNetwork(file);
  const covers = (wanted: Network): boolean =>
    isPartOf(resolveNetwork(wanted, policy.mode), resolveNetwork(policy.network, policy.mode));
  if (network === true) tightens(["network"], covers(true));
  else if (network) policy.network = network.filter((host, index) => tightens(["network", index], covers([host])));
  if (tightens(["mode"], MODES.indexOf(mode) <= MODES.indexOf(policy.mode))) policy.mode = mode;
  for (const [name, limit] of readLimits(file))
    if (tightens(["limits", name], limit <= policy.limits[name])) policy.limits[name] = limit;
  for (const key of ["readable", "passEnv", "readOnlyTools"] as const) tightens([key], !file.value[key]?.length);
  if (writable) {
    const isGranted = (path: string): boolean => isWithin(policy.writable, path);
    const kept = readFolders(file)
      .map(realPath)
      .filter((path, index) => tightens(["writable", index], isGranted(path)));
    policy.writable = outermost([policy.project, ...kept].filter(isGranted));
  }
  addRestrictions(policy, file);
}

/** Throws for a fault in a flag or a file. The flags overrule the user's files, and the project's tighten both. */
export function loadPolicy(flags: Flags, ctx: ExtensionContext): Policy {
  const project = findProject(realPath(ctx.cwd));
  const policy: Draft = {
    mode: "workspace",
    rehearse: flags.rehearse,
    project,
    roots: [...new Set([project, realPath(findProjectRoot(ctx.cwd, getAgentDir()))])],
    writable: holdsHome(project) ? [] : [project],
    protected: [],
    hidden: agentCredentialFiles(),
    readable: [],
    passEnv: [],
    readOnlyTools: [],
    rules: [],
    userRules: [],
    limits: { ...DEFAULT_LIMITS },
    warnings: [],
  };
  const files = findPackageConfig("guard", ctx).map(({ scope, path }) => ({
    scope,
    file: readConfigFile(path, GUARD_SCHEMA) as File,
  }));
  for (const { scope, file } of files) if (scope === "user") applyUserFile(policy, file);
  policy.writable = outermost(policy.writable);
  policy.userRules = [...policy.rules];
  if (flags.mode !== undefined) {
    const mode = MODES.find((known) => known === flags.mode);
    if (!mode)
      throw new PierError("BAD_GUARD_MODE", `--guard ${flags.mode} is not a mode`, {
        hint: `choose from ${MODES.join(", ")}`,
      });
    policy.mode = mode;
    if (mode === "full") policy.network = undefined;
  }
  for (const { scope, file } of files) if (scope === "project") applyProjectFile(policy, file);

  if (policy.rehearse) policy.network = [];
  // Only a sandbox can hold a command to a rehearsal, or keep it off the network.
  if (policy.mode === "full" && Array.isArray(policy.network)) policy.mode = "workspace";
  if (policy.mode === "read-only") policy.writable = [];
  if (policy.mode !== "full")
    policy.hidden.push(...homeCredentialFiles().filter((path) => !isWithin(policy.readable, path)));
  return { ...policy, network: resolveNetwork(policy.network, policy.mode) };
}

function describeNetwork(network: Network): string {
  if (network === true) return "Commands can use the network.";
  if (network.length === 0) return "Commands cannot use the network, nor this machine's ports.";
  return `Commands can reach only these hosts, by $HTTPS_PROXY unless they are local: ${network.join(", ")}.`;
}

/** What is allowed, in words for the model and the user alike. */
export function describePolicy({ mode, writable, network }: Policy): string {
  if (mode === "full") return "Any file may change, except Pier's own settings, rules and extensions.";
  const places =
    writable.length > 0 ? `Files may change only in ${writable.join(", ")}, and in` : "No file may change, except in";
  return `${places} $TMPDIR for scratch work. ${describeNetwork(network)}`;
}
