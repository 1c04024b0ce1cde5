import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorCode, PierError } from "./errors.ts";

const utf8 = new TextDecoder();

/** A UTF-8 file's text, without its byte-order mark. */
export function readText(path: string): string {
  return utf8.decode(fs.readFileSync(path));
}

/** A device counts as empty, since a cloned repository can link to one that never ends. */
export function readTextIfPresent(path: string): string | undefined {
  if (!fs.existsSync(path)) return undefined;
  return fs.statSync(path, { throwIfNoEntry: false })?.isCharacterDevice() ? "" : readText(path);
}

/** Follows links. Undefined when nothing is there, or when a link loops or leads nowhere. */
export function statIfPresent(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === "ENOTDIR" || errorCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

/** Where `path` really is, or would be created: links are followed even when their target does not exist yet. */
export function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (errorCode(error) !== "ENOENT" || dirname(path) === path) throw error;
    const parent = realPath(dirname(path));
    const inParent = join(parent, basename(path));
    const isLink = fs.lstatSync(inParent, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPath(resolve(parent, fs.readlinkSync(inParent))) : inParent;
  }
}

/** Why `dir` cannot be written to or created, if so. */
export function writeFault(dir: string): unknown {
  if (!fs.existsSync(dir) && dirname(dir) !== dir) return writeFault(dirname(dir));
  try {
    return fs.accessSync(dir, fs.constants.W_OK);
  } catch (error) {
    return error;
  }
}

/** Creates a folder and its parents. Node's own error would report a read-only disk as ENOENT. */
export function makeFolder(dir: string): void {
  try {
    fs.mkdirSync(dir, { recursive: true });
  } catch (error) {
    throw (errorCode(error) !== "ENOTDIR" && writeFault(dir)) || error;
  }
}

const randomText = (): string => Math.random().toString(36).slice(2, 10);
/** The id alone is not enough: in a container, each run may get the id of the one before. */
const thisProcess = `${process.pid}-${randomText()}`;

/** A file-name part that no other live process produces. */
export function uniqueSuffix(): string {
  return thisProcess + randomText();
}

/** For a name that begins with `uniqueSuffix()`: whether the process that made it is still running. */
export function isOwnerAlive(name: string): boolean {
  const pid = Number.parseInt(name, 10);
  if (pid === process.pid) return name.startsWith(thisProcess);
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export interface WriteOptions {
  /** Defaults to the mode of the file being replaced. */
  mode?: number;
  /** Pass false for a cache, which need not survive a power cut. */
  durable?: boolean;
}

/** Replaces a file in one step, creating its folder. A symlink stays, and its target is replaced. */
export function writeFileAtomic(path: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  const target = realPath(path);
  const replaced = statIfPresent(target);
  if (replaced && !replaced.isFile() && !replaced.isDirectory()) {
    throw new PierError("NOT_A_FILE", `${path} leads to a device or a pipe`, { hint: "put an ordinary file there" });
  }
  const mode = options.mode ?? replaced?.mode;
  const staged = `${target}.${uniqueSuffix()}.tmp`;
  makeFolder(dirname(target));
  try {
    fs.writeFileSync(staged, data, { mode, flush: options.durable ?? true });
    if (mode !== undefined) fs.chmodSync(staged, mode);
    fs.renameSync(staged, target);
  } catch (error) {
    fs.rmSync(staged, { force: true });
    throw error;
  }
}
