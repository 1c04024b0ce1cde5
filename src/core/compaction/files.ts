import type { AgentMessage } from "../messages.ts";
import { tagged } from "../prompts/xml.ts";
import type { SessionEntry } from "../session/entries.ts";
import type { FileOperations, Summary } from "./types.ts";

export interface FileLists {
  readFiles: string[];
  modifiedFiles: string[];
}

const OPERATION_OF_TOOL = new Map<string, keyof FileOperations>([
  ["read", "read"],
  ["write", "written"],
  ["edit", "edited"],
]);

/** The files that `messages` touched, added to those listed by the built-in summaries among `entries`. */
export function collectFileOperations(messages: AgentMessage[], entries: SessionEntry[]): FileOperations {
  const operations: FileOperations = { read: new Set(), written: new Set(), edited: new Set() };
  for (const entry of entries) {
    if ((entry.type !== "compaction" && entry.type !== "branch_summary") || entry.fromHook) continue;
    const { readFiles = [], modifiedFiles = [] } = (entry.details ?? {}) as Partial<FileLists>;
    for (const path of readFiles) operations.read.add(path);
    for (const path of modifiedFiles) operations.edited.add(path);
  }
  for (const message of messages) {
    const direct = message.role === "assistant" ? message.content.filter((block) => block.type === "toolCall") : [];
    const nested = (message.role === "toolResult" && message.nestedCalls?.calls) || [];
    for (const call of [...direct, ...nested]) {
      const operation = OPERATION_OF_TOOL.get(call.name);
      if (operation && typeof call.arguments?.path === "string") operations[operation].add(call.arguments.path);
    }
  }
  return operations;
}

/** The lists are added by us, since a model would not copy them reliably. */
export function withFileLists(summary: Summary, { read, written, edited }: FileOperations): Summary<FileLists> {
  const modified = new Set([...written, ...edited]);
  const details = {
    readFiles: [...read].filter((path) => !modified.has(path)).sort(),
    modifiedFiles: [...modified].sort(),
  };
  const lists = Object.entries({ "read-files": details.readFiles, "modified-files": details.modifiedFiles })
    .filter(([, paths]) => paths.length > 0)
    .map(([tag, paths]) => tagged(tag, paths.join("\n")));
  return { ...summary, summary: [summary.summary, ...lists].join("\n\n"), details };
}
