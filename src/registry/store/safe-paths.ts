import { posix } from "node:path";
import { PierError } from "../../base/errors.ts";
import { UNTIDY_PATH } from "../../base/paths.ts";

export const MAX_UNPACKED_BYTES: number = 2 ** 30;
export const MAX_FILES = 100_000;
const MAX_PATH_LENGTH = 1024;

export function unsafeArchive(label: string, detail: string): PierError {
  return new PierError("UNSAFE_ARCHIVE", `${label} holds a path that is not safe to unpack`, {
    detail: `${detail} Nothing was changed.`,
    hint: "tell the package's author",
  });
}

export function tooLarge(label: string): PierError {
  return new PierError("PACKAGE_TOO_LARGE", `${label} is too large`, {
    detail: `A package may unpack to 1 GiB and ${MAX_FILES} files. Nothing was changed.`,
    hint: "if you trust it, unpack it yourself and install the folder",
  });
}

/** Backslashes count as separators, as they do on Windows. */
function isRooted(path: string): boolean {
  return /^([/\\]|[a-z]:)/i.test(path);
}

/** Whether a relative path, with nothing left to normalise, names something below where it starts. */
export function isInnerPath(path: string): boolean {
  return !isRooted(path) && !UNTIDY_PATH.test(path);
}

/** Drops the top folder, whatever its name, as npm does. */
export function innerPath(path: string, label: string): string {
  const parts = path.split(/[/\\]/);
  if (isRooted(path) || parts.includes("..")) throw unsafeArchive(label, `${path} leaves the package.`);
  if (path.length > MAX_PATH_LENGTH || path.includes("\0")) throw unsafeArchive(label, "A file name is not valid.");
  return parts.filter((part, index) => index > 0 && part !== "" && part !== ".").join("/");
}

/**
 * A normalised target climbs first and then only descends. From a real folder, such a link cannot be led outside by
 * other links of its kind. Undefined if it climbs too far.
 */
export function innerTarget(path: string, target: string): string | undefined {
  const normalised = posix.normalize(target.replaceAll("\\", "/"));
  const reached = posix.join(posix.dirname(path), normalised);
  return isRooted(target) || reached === ".." || reached.startsWith("../") ? undefined : normalised;
}

/** Every folder above the paths, each after its parent. */
export function foldersOf(paths: Iterable<string>): Set<string> {
  const folders = new Set<string>();
  const addParent = (path: string): void => {
    const parent = path.slice(0, Math.max(0, path.lastIndexOf("/")));
    if (!parent || folders.has(parent)) return;
    addParent(parent);
    folders.add(parent);
  };
  for (const path of paths) addParent(path);
  return folders;
}
