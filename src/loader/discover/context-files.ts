import { join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { ancestors, resolvePath } from "../../base/paths.ts";
import type { ContextFile } from "../../core/resources.ts";
import { faultIn, readResourceText, refuseLinkToOtherText } from "../parse/resource-file.ts";
import type { Place } from "./top-level.ts";

/** Of these, the first that a folder has is its context file. */
const CONTEXT_FILE_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const LONGEST_FILE_NAME = 255;

/** A part of the system prompt, and the file that it came from unless it was given as text. */
export interface PromptPart {
  content: string;
  path?: string;
}

/** `isForeign`: the file may have come with a repository. */
function readIfFile(path: string, diagnostics: Diagnostic[], isForeign = false): ContextFile | undefined {
  try {
    if (!statIfPresent(path)?.isFile()) return undefined;
    if (isForeign) refuseLinkToOtherText(realPath(path));
    return { path, content: readResourceText(path).replaceAll("\r\n", "\n") };
  } catch (error) {
    diagnostics.push(faultIn(path, error));
    return undefined;
  }
}

/** The user's context file, then one for each folder from the top of the disk down to `cwd`. They need no trust. */
export function loadProjectContextFiles({ cwd, agentDir }: Place, diagnostics: Diagnostic[] = []): ContextFile[] {
  const files = new Map<string, ContextFile>();
  for (const dir of [agentDir, ...ancestors(cwd).reverse()]) {
    let file: ContextFile | undefined;
    for (const name of CONTEXT_FILE_NAMES) file ??= readIfFile(join(dir, name), diagnostics, dir !== agentDir);
    if (file && !files.has(realPath(file.path))) files.set(realPath(file.path), file);
  }
  return [...files.values()];
}

/** `SYSTEM.md` or `APPEND_SYSTEM.md`: the project's, if its folder is given and has one, or else the user's. */
export function findPromptFile(
  name: string,
  agentDir: string,
  projectDir: string | undefined,
  diagnostics: Diagnostic[],
): PromptPart | undefined {
  const own = projectDir && readIfFile(join(projectDir, name), diagnostics, true);
  return own || readIfFile(join(agentDir, name), diagnostics);
}

/** The value of a flag that takes either a file or the text itself. */
export function readPromptOption(value: string, cwd: string, diagnostics: Diagnostic[]): PromptPart {
  const couldBePath =
    value.length < 1024 &&
    !/[\n\0]/.test(value) &&
    value.split("/").every((part) => Buffer.byteLength(part) <= LONGEST_FILE_NAME);
  return (couldBePath && readIfFile(resolvePath(value, cwd), diagnostics)) || { content: value };
}
