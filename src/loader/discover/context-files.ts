import { join } from "node:path";
import type { Diagnostic } from "../../base/diagnostics.ts";
import { realPath, statIfPresent } from "../../base/files.ts";
import { ancestors, resolvePath } from "../../base/paths.ts";
import type { ContextFile } from "../../core/resources.ts";
import { faultIn, readResourceText } from "../parse/resource-file.ts";
import type { Place } from "./top-level.ts";

/** Of these, the first that a folder has is its context file. */
const CONTEXT_FILE_NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
const LONGEST_FILE_NAME = 255;

/** A part of the system prompt, and the file that it came from unless it was given as text. */
export interface PromptPart {
  content: string;
  path?: string;
}

function readIfFile(path: string, diagnostics: Diagnostic[]): ContextFile | undefined {
  try {
    return statIfPresent(path)?.isFile()
      ? { path, content: readResourceText(path).replaceAll("\r\n", "\n") }
      : undefined;
  } catch (error) {
    diagnostics.push(faultIn(path, error));
    return undefined;
  }
}

/** A cloned repository could make its AGENTS.md a link to a key file, which would then be sent to the model. */
function readInstructions(
  dir: string,
  name: string,
  agentDir: string,
  diagnostics: Diagnostic[],
): ContextFile | undefined {
  const file = readIfFile(join(dir, name), diagnostics);
  if (!file || dir === agentDir) return file;
  const target = realPath(file.path);
  if (/\.(md|mdc|markdown)$|[/\\]\.\w+rules$/i.test(target)) return file;
  const message = `not read, because it is a link to ${target}, which is not Markdown`;
  diagnostics.push({
    type: "warning",
    path: file.path,
    message,
    hint: "if those are instructions, give that file the suffix .md",
  });
  return undefined;
}

/** The user's context file, then one for each folder from the top of the disk down to `cwd`. They need no trust. */
export function loadProjectContextFiles({ cwd, agentDir }: Place, diagnostics: Diagnostic[] = []): ContextFile[] {
  const files = new Map<string, ContextFile>();
  for (const dir of [agentDir, ...ancestors(cwd).reverse()]) {
    let file: ContextFile | undefined;
    for (const name of CONTEXT_FILE_NAMES) file ??= readInstructions(dir, name, agentDir, diagnostics);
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
  const own = projectDir && readInstructions(projectDir, name, agentDir, diagnostics);
  return own || readInstructions(agentDir, name, agentDir, diagnostics);
}

/** The value of a flag that takes either a file or the text itself. */
export function readPromptOption(value: string, cwd: string, diagnostics: Diagnostic[]): PromptPart {
  const couldBePath =
    value.length < 1024 &&
    !/[\n\0]/.test(value) &&
    value.split("/").every((part) => Buffer.byteLength(part) <= LONGEST_FILE_NAME);
  return (couldBePath && readIfFile(resolvePath(value, cwd), diagnostics)) || { content: value };
}
