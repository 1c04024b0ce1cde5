import { join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { ancestors, resolvePath } from "../../base/paths.ts";
import type { ContextFile } from "../../core/resources.ts";
import { faultIn, readResourceText } from "../parse/resource-file.ts";
import type { Place } from "./top-level.ts";

/** Of these, the first that a folder has is its context file. */
const CONTEXT_FILE_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const LONGEST_PATH = 255;

/** A part of the system prompt, and the file that it came from unless it was given as text. */
export interface PromptPart {
  content: string;
  path?: string;
}

function readFirst(candidates: string[], diagnostics: Diagnostic[]): ContextFile | undefined {
  for (const path of candidates) {
    try {
      if (statIfPresent(path)?.isFile()) return { path, content: readResourceText(path).replaceAll("\r\n", "\n") };
    } catch (error) {
      diagnostics.push(faultIn(path, error));
    }
  }
  return undefined;
}

/** The user's context file, then one for each folder from the top of the disk down to `cwd`. They need no trust. */
export function loadProjectContextFiles({ cwd, agentDir }: Place, diagnostics: Diagnostic[] = []): ContextFile[] {
  const files = new Map<string, ContextFile>();
  for (const dir of [agentDir, ...ancestors(cwd).reverse()]) {
    const file = readFirst(
      CONTEXT_FILE_NAMES.map((name) => join(dir, name)),
      diagnostics,
    );
    if (file && !files.has(realPath(file.path))) files.set(realPath(file.path), file);
  }
  return [...files.values()];
}

/** `SYSTEM.md` or `APPEND_SYSTEM.md` from the first of `configDirs` that has one. */
export function findPromptFile(name: string, configDirs: string[], diagnostics: Diagnostic[]): PromptPart | undefined {
  return readFirst(
    configDirs.map((dir) => join(dir, name)),
    diagnostics,
  );
}

/** The value of a flag that takes either a file or the text itself. */
export function readPromptOption(value: string, cwd: string, diagnostics: Diagnostic[]): PromptPart {
  const couldBePath =
    !/[\n\0]/.test(value) && value.split("/").every((part) => Buffer.byteLength(part) <= LONGEST_PATH);
  return (couldBePath && readFirst([resolvePath(value, cwd)], diagnostics)) || { content: value };
}
