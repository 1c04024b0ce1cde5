import { accessSync, constants, existsSync } from "node:fs";
import { ancestors } from "../base/paths.ts";

/** Why `dir` cannot be written to or created, if so. A recursive `mkdir` would report a read-only disk as ENOENT. */
export function writeFault(dir: string): unknown {
  try {
    return accessSync(ancestors(dir).find(existsSync) ?? dir, constants.W_OK);
  } catch (error) {
    return error;
  }
}

export function assertWritable(dir: string): void {
  const fault = writeFault(dir);
  if (fault) throw fault;
}
