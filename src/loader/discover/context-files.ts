import { basename, dirname, join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { ancestors, findRepositoryRoot, isInside, resolvePath } from "../../base/paths.ts";
import type { ContextFile } from "../../core/resources.ts";
import { faultIn, ResourceError, readResourceText, refuseLinkToOtherText } from "../parse/resource-file.ts";
import type { Place } from "./top-level.ts";

/** Of these, the first that a folder has is its context file. */
const CONTEXT_FILE_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const LONGEST_FILE_NAME = 255;

/** A part of the system prompt, and the file that it came from unless it was given as text. */
export interface PromptPart {
  content: string;
  path?: string;
}

/** These files go to the model unasked, so a repository must not make one a link to the user's own notes or keys. */
function refuseLinkToPrivateFile(path: string, owner: string): void {
  const target = realPath(path);
  refuseLinkToOtherText(target);
  const isMeantForModels = [basename(path), ...CONTEXT_FILE_NAMES].includes(basename(target));
  if (isMeantForModels || isInside(realPath(findRepositoryRoot(owner) ?? owner), target)) return;
  const message = `not read, because it is a link to ${target}, which is outside the project`;
  throw new ResourceError(message, 1, `if those are instructions, name that file ${basename(path)} too`);
}

/** `owner` is the folder that the file belongs to, where it may have come with a repository. */
function readIfFile(path: string, diagnostics: Diagnostic[], owner?: string): ContextFile | undefined {
  try {
    if (!statIfPresent(path)?.isFile()) return undefined;
    if (owner) refuseLinkToPrivateFile(path, owner);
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
    const owner = dir === agentDir ? undefined : dir;
    for (const name of CONTEXT_FILE_NAMES) file ??= readIfFile(join(dir, name), diagnostics, owner);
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
  const own = projectDir && readIfFile(join(projectDir, name), diagnostics, dirname(projectDir));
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
