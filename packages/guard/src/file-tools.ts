import {
  createEditToolDefinition,
  createFindToolDefinition,
  createGrepToolDefinition,
  createLsToolDefinition,
  createReadToolDefinition,
  createWriteToolDefinition,
  type ExtensionAPI,
  type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { errorMessage, resolveToolPath } from "pier-agent";
import { objectToWrite } from "./boundary/boundary.ts";
import { traceLinks } from "./boundary/links.ts";
import type { Workspace } from "./workspace.ts";

export const WRITERS = ["write", "edit"];
export const READERS = ["read", "grep", "find", "ls"];

/** Checks a write again, since a later handler may have changed the call, and turns a rehearsal's paths to the copy. */
function wrap(tool: ToolDefinition, workspace: Workspace, cwd: string): ToolDefinition {
  const copy = workspace.rehearsal?.copy;
  return {
    ...tool,
    defaultActive: false,
    async execute(id, input: { path?: string }, ...rest) {
      const given = input.path ?? ".";
      const path = resolveToolPath(given, cwd);
      if (WRITERS.includes(tool.name)) {
        copy?.prepare();
        const objection = objectToWrite(workspace.boundary(), path);
        if (objection) throw new Error(objection);
      }
      if (!copy) return tool.execute(id, input, ...rest);
      const located = copy.locate(traceLinks(path, copy.locate).real);
      const rename = (text: string): string => text.replaceAll(located, given);
      const result = await tool.execute(id, { ...input, path: located }, ...rest).catch((error: unknown) => {
        throw new Error(rename(errorMessage(error)));
      });
      if (!WRITERS.includes(tool.name)) return result;
      return {
        ...result,
        content: result.content.map((block) =>
          block.type === "text" ? { ...block, text: rename(block.text) } : block,
        ),
      };
    },
  };
}

export function registerGuardedFileTools(pi: ExtensionAPI, workspace: Workspace, cwd: string): void {
  const tools: ToolDefinition[] = [createWriteToolDefinition(cwd), createEditToolDefinition(cwd)];
  if (workspace.rehearsal) {
    const read = createReadToolDefinition(cwd, { autoResizeImages: pi.getSettings().images?.autoResize });
    tools.push(read, createGrepToolDefinition(cwd), createFindToolDefinition(cwd), createLsToolDefinition(cwd));
  }
  for (const tool of tools) pi.registerTool(wrap(tool, workspace, cwd));
}
