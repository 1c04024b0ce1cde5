import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { statIfPresent } from "../../base/files.ts";
import { redactUrlsInCode } from "../../base/redact.ts";
import { posixRelative } from "../discover/folder.ts";
import { isScript } from "../modules/compiled.ts";
import { coveredFiles, readProjectSettings, tooLarge } from "./covered-files.ts";
import type { Project } from "./project.ts";

const MAX_TOTAL_BYTES = 512 * 1024 * 1024;
const MAX_TEXT_BYTES = 512 * 1024;

/** The covered files at one moment. Both maps go by the path from the project's root. */
export interface Snapshot {
  digests: Record<string, string>;
  /** Kept for showing a diff, so not for binary or very large files, nor for those of installed dependencies. */
  texts: Record<string, string>;
}

export function digestOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** With `plannedSettings`, the files are those that would be covered once settings.json held that text. */
export function takeSnapshot(project: Project, plannedSettings?: string): Snapshot {
  const snapshot: Snapshot = { digests: Object.create(null), texts: Object.create(null) };
  let total = 0;
  for (const path of coveredFiles(project, readProjectSettings(project, plannedSettings)).sort()) {
    const stats = statIfPresent(path);
    if (!stats?.isFile()) continue;
    total += stats.size;
    if (total > MAX_TOTAL_BYTES) throw tooLarge(project, "512 MB");
    const name = posixRelative(project.root, path);
    const bytes = readFileSync(path);
    snapshot.digests[name] = digestOf(bytes);
    // A zero byte in a comment must not pass a script off as a binary file.
    const isText = isScript(path) || !bytes.includes(0);
    const isShown = isText && bytes.length <= MAX_TEXT_BYTES && !name.split("/").includes("node_modules");
    if (isShown) snapshot.texts[name] = redactUrlsInCode(bytes.toString());
  }
  return snapshot;
}
