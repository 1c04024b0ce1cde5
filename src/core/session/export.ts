import { PierError } from "../../base/errors.ts";
import { statIfPresent } from "../../base/files.ts";
import { shortenPath } from "../../base/paths.ts";
import { createFile } from "./file.ts";
import type { ReadonlySessionManager } from "./manager.ts";

/** The current branch, as a session file. An existing file may be another conversation, so it is never replaced. */
export function exportBranch(session: ReadonlySessionManager, path: string): string {
  if (statIfPresent(path)) {
    throw new PierError("FILE_EXISTS", `${shortenPath(path)} already exists`, { hint: "give another path" });
  }
  createFile({ path, seen: 0, isOutdated: false }, [session.getHeader(), ...session.getBranch()]);
  return path;
}
