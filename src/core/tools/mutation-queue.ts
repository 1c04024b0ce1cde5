import { resolve } from "node:path";
import { realPath } from "../../base/files.ts";

const lastInLine = new Map<string, Promise<unknown>>();

function identify(path: string): string {
  try {
    return realPath(resolve(path));
  } catch {
    // The change itself will report what is wrong with the path.
    return resolve(path);
  }
}

/** Runs `change` after every change to the same file that was asked for earlier, by whatever name. */
export function withFileMutationQueue<T>(path: string, change: () => Promise<T>): Promise<T> {
  const file = identify(path);
  const result = (lastInLine.get(file) ?? Promise.resolve()).then(() => change());
  const leave = (): void => {
    if (lastInLine.get(file) === turn) lastInLine.delete(file);
  };
  const turn = result.then(leave, leave);
  lastInLine.set(file, turn);
  return result;
}
