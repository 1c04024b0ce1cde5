import { positionAt } from "../../base/diagnostics.ts";
import { PierError } from "../../base/errors.ts";
import { readTextIfPresent } from "../../base/files.ts";
import { isJsonObject, isStringList, JsonSyntaxError, parseJsonc } from "../../base/jsonc.ts";
import type { PackageSource } from "../../base/settings/types.ts";
import { digest, INTEGRITY } from "../digest.ts";
import { isCommitId } from "../git/source.ts";
import { isPackageName } from "../source.ts";
import { isInnerPath } from "../store/safe-paths.ts";
import type { Lock, LockedPackages } from "./types.ts";

const LOCKFILE_VERSION = 1;
const REBUILD_HINT = "restore it from version control, or delete it and run `pi install` to resolve everything afresh";

function isDependencyFolder(folder: string): boolean {
  const at = `/${folder}`.lastIndexOf("/node_modules/");
  return at >= 0 && isInnerPath(folder) && isPackageName(folder.slice(at + "node_modules/".length));
}

/** A lock comes with a cloned project, and its fields become paths and arguments, so each one is checked. */
function isArtifact(value: unknown): boolean {
  if (!isJsonObject(value)) return false;
  const { integrity, commit, name, subfolder, declaredAt, version = "", request = "", os, cpu, libc } = value;
  return (
    (integrity === undefined
      ? typeof commit === "string" && isCommitId(commit)
      : commit === undefined && typeof integrity === "string" && INTEGRITY.test(integrity)) &&
    (name === undefined || (typeof name === "string" && isPackageName(name))) &&
    (subfolder === undefined || (typeof subfolder === "string" && isInnerPath(subfolder))) &&
    (declaredAt === undefined || (isStringList(declaredAt) && isInnerPath(declaredAt[0] ?? ""))) &&
    typeof version === "string" &&
    typeof request === "string" &&
    (os === undefined || isStringList(os)) &&
    (cpu === undefined || isStringList(cpu)) &&
    (libc === undefined || isStringList(libc))
  );
}

function isLockedPackage(value: unknown): boolean {
  if (!isJsonObject(value) || !isArtifact(value)) return false;
  const { dependencies = {}, links = {}, marketplaceEntry = {}, repository = "" } = value;
  return (
    isJsonObject(links) &&
    Object.entries(links).every(
      ([folder, target]) => isDependencyFolder(folder) && typeof target === "string" && isInnerPath(target),
    ) &&
    isJsonObject(marketplaceEntry) &&
    typeof repository === "string" &&
    isJsonObject(dependencies) &&
    Object.entries(dependencies).every(([folder, artifact]) => isDependencyFolder(folder) && isArtifact(artifact))
  );
}

export function parseLock(text: string, path: string): Lock {
  const damaged = (detail: string): PierError =>
    new PierError("INVALID_LOCK", `${path} is not a valid lock`, { detail, hint: REBUILD_HINT });
  const checked = (packages: unknown): LockedPackages => {
    if (!isJsonObject(packages)) throw damaged('It has no "packages" object.');
    const invalid = Object.keys(packages).find((key) => !isLockedPackage(packages[key]));
    if (invalid !== undefined) throw damaged(`The entry for ${invalid} is malformed.`);
    return packages as LockedPackages;
  };

  let lock: unknown;
  try {
    lock = parseJsonc(text, path);
  } catch (error) {
    if (!(error instanceof JsonSyntaxError)) throw error;
    const marker = text.search(/^(<{7}|={7}|>{7})/m);
    if (marker < 0) throw damaged(`At line ${error.line}, column ${error.column}: ${error.reason}.`);
    throw new PierError("LOCK_CONFLICT", `${path}:${positionAt(text, marker).line} has merge-conflict markers`, {
      hint: "keep either side (`git checkout --ours` or `--theirs`), then run `pi install` to fill in the rest",
    });
  }
  if (!isJsonObject(lock) || typeof lock.lockfileVersion !== "number") throw damaged('It has no "lockfileVersion".');
  if (lock.lockfileVersion > LOCKFILE_VERSION) {
    throw new PierError("LOCK_TOO_NEW", `${path} was written by a newer Pier`, {
      detail: `It has lockfileVersion ${lock.lockfileVersion}, and this Pier reads ${LOCKFILE_VERSION}.`,
      hint: "update Pier",
    });
  }
  const packages = checked(lock.packages);
  if (!isJsonObject(lock.pending)) return { packages };
  return { packages, pending: { settings: String(lock.pending.settings), packages: checked(lock.pending.packages) } };
}

/** A missing file is an empty lock. */
export function readLock(path: string): Lock {
  const text = readTextIfPresent(path);
  return text === undefined ? { packages: {} } : parseLock(text, path);
}

/** What identifies a package comes first, and the long parts last. */
const LEADING_KEYS = ["lockfileVersion", "request", "name", "version", "commit", "integrity"];

function sortKeys(_key: string, value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  const rank = (key: string): number => (LEADING_KEYS.includes(key) ? LEADING_KEYS.indexOf(key) : LEADING_KEYS.length);
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1)));
}

/** JSON that is the same for equal values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value ?? null, sortKeys);
}

export function formatLock(lock: Lock): string {
  return `${JSON.stringify({ lockfileVersion: LOCKFILE_VERSION, ...lock }, sortKeys, 2)}\n`;
}

export function settingsDigest(entries: readonly PackageSource[]): string {
  return digest(canonicalJson(entries));
}

/** The side of an interrupted commit that goes with these settings. */
export function lockedPackagesFor(lock: Lock, entries: readonly PackageSource[]): LockedPackages {
  return lock.pending && lock.pending.settings === settingsDigest(entries) ? lock.pending.packages : lock.packages;
}
