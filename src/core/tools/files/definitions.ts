import type { ImageResizeOptions } from "../../images/resize.ts";
import { type BuiltinDefinition, objectSchema } from "../define.ts";
import { withFileMutationQueue } from "../mutation-queue.ts";
import { resolveToolPath } from "../paths.ts";
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES, type TruncationResult } from "../truncate.ts";

/** Every path is absolute. Replace these to work on another machine, or on no disk at all. */
export interface FileOperations {
  /** Rejects unless the file can be used. */
  access(path: string): Promise<void>;
  readFile(path: string): Promise<Buffer>;
  writeFile(path: string, content: string): Promise<void>;
  /** Creates missing parents too. */
  mkdir(path: string): Promise<void>;
}

export interface ReadOperations extends Pick<FileOperations, "access" | "readFile"> {
  /** Without it, every file is read as text. */
  detectImageMimeType?(path: string): Promise<string | null | undefined>;
  /** Without it, a text file is loaded whole. */
  createReadStream?(path: string, options: { signal?: AbortSignal }): AsyncIterable<Uint8Array>;
}

export type WriteOperations = Pick<FileOperations, "mkdir" | "writeFile">;
export type EditOperations = Omit<FileOperations, "mkdir">;

export type ReadToolInput = { path: string; offset?: number; limit?: number };
export type WriteToolInput = { path: string; content: string };
export type Edit = { oldText: string; newText: string };
export type EditToolInput = { path: string; edits: Edit[] };

export type ReadToolOptions = {
  operations?: ReadOperations;
  autoResizeImages?: boolean;
  resizeOptions?: ImageResizeOptions;
};
export type WriteToolOptions = { operations?: WriteOperations };
export type EditToolOptions = { operations?: EditOperations };

export interface ReadToolDetails {
  truncation?: TruncationResult;
  /** The id of the current model, when it cannot see the image that was read. */
  imageUnsupportedByModel?: string;
}

export interface EditToolDetails {
  /** Numbered lines, for display. */
  diff: string;
  /** In unified format. */
  patch: string;
  firstChangedLine?: number;
}

const PATH = { type: "string", description: "The file, absolute or relative to the working directory" };

export function createReadToolDefinition(
  cwd: string,
  options: ReadToolOptions = {},
): BuiltinDefinition<ReadToolInput, ReadToolDetails | undefined> {
  return {
    name: "read",
    label: "read",
    description: `Return a text file's contents, or look at an image (PNG, JPEG, GIF, WebP, BMP). One call returns up to ${DEFAULT_MAX_LINES} lines or ${DEFAULT_MAX_BYTES / 1024} KB, and says at which offset to go on.`,
    promptSnippet: "Look at a text file or an image",
    promptGuidelines: ["To see a file, call read rather than printing it with a shell command."],
    annotations: { readOnlyHint: true },
    parameters: objectSchema<ReadToolInput>(
      {
        path: PATH,
        offset: { type: "number", description: "The first line wanted, counted from 1" },
        limit: { type: "number", description: "How many lines are wanted" },
      },
      ["path"],
    ),
    async execute(_id, input, signal, _onUpdate, ctx) {
      const { readFile } = await import("./read.ts");
      return readFile(resolveToolPath(input.path, cwd), input, { ...options, signal, model: ctx?.model });
    },
  };
}

export function createWriteToolDefinition(
  cwd: string,
  options: WriteToolOptions = {},
): BuiltinDefinition<WriteToolInput, undefined> {
  return {
    name: "write",
    label: "write",
    description: "Save text as a file, replacing whatever it held. Missing folders are created.",
    promptSnippet: "Save a whole file",
    parameters: objectSchema<WriteToolInput>(
      { path: PATH, content: { type: "string", description: "Everything the file should hold" } },
      ["path", "content"],
    ),
    execute(_id, input, signal) {
      const path = resolveToolPath(input.path, cwd);
      // The call takes its place in the queue first, because loading the implementation could reorder calls.
      return withFileMutationQueue(path, async () =>
        (await import("./write.ts")).writeFile(path, input, options.operations, signal),
      );
    },
  };
}

/** Accepts what models send in place of a list: one edit, the list as JSON text, or the fields at the top level. */
function prepareEditArguments(raw: unknown): EditToolInput {
  if (typeof raw !== "object" || raw === null) return raw as EditToolInput;
  let { edits, oldText, newText, ...rest } = raw as Record<string, unknown>;
  try {
    if (typeof edits === "string") edits = JSON.parse(edits);
  } catch {
    return raw as EditToolInput;
  }
  const single = oldText === undefined && newText === undefined ? [] : [{ oldText, newText }];
  return { ...rest, edits: [...[edits ?? []].flat(), ...single] } as EditToolInput;
}

export function createEditToolDefinition(
  cwd: string,
  options: EditToolOptions = {},
): BuiltinDefinition<EditToolInput, EditToolDetails | undefined> {
  const edit = objectSchema<Edit>(
    {
      oldText: { type: "string", description: "Text copied from the file, just long enough to occur only once" },
      newText: { type: "string", description: "What takes its place" },
    },
    ["oldText", "newText"],
  );
  return {
    name: "edit",
    label: "edit",
    description:
      "Replace passages of one file. Every oldText is looked up in the file as it was before this call, and passages may not overlap. If any edit fails, none is made.",
    promptSnippet: "Replace passages of a file",
    promptGuidelines: ["Change an existing file with edit, and put all of its changes into one call."],
    parameters: objectSchema<EditToolInput>(
      { path: PATH, edits: { type: "array", description: "The replacements to make", items: edit } },
      ["path", "edits"],
    ),
    prepareArguments: prepareEditArguments,
    execute(_id, input, signal) {
      const path = resolveToolPath(input.path, cwd);
      return withFileMutationQueue(path, async () =>
        (await import("./edit.ts")).editFile(path, input, options.operations, signal),
      );
    },
  };
}
