import { type BuiltinDefinition, type MaybePromise, objectSchema } from "../define.ts";
import { resolveToolPath } from "../paths.ts";
import type { TruncationResult } from "../truncate.ts";

export const DEFAULT_LIMITS = { grep: 100, find: 1000, ls: 500 };

export type LsToolInput = { path?: string; limit?: number };
export type FindToolInput = LsToolInput & { pattern: string };
export type GrepToolInput = FindToolInput & {
  glob?: string;
  ignoreCase?: boolean;
  literal?: boolean;
  context?: number;
};

export interface LsOperations {
  exists(path: string): MaybePromise<boolean>;
  stat(path: string): MaybePromise<{ isDirectory(): boolean }>;
  readdir(path: string): MaybePromise<string[]>;
}

export interface FindOperations extends Pick<LsOperations, "exists"> {
  /** The results may be absolute, or relative to `dir`. */
  glob(pattern: string, dir: string, options: { ignore: string[]; limit: number }): MaybePromise<string[]>;
}

/** The search itself is always local. To search elsewhere, replace the tool's `execute`. */
export interface GrepOperations {
  isDirectory(path: string): MaybePromise<boolean>;
}

export type LsToolOptions = { operations?: LsOperations };
export type FindToolOptions = { operations?: FindOperations };
export type GrepToolOptions = { operations?: GrepOperations };

export type LsToolDetails = { truncation?: TruncationResult; entryLimitReached?: number };
export type FindToolDetails = { truncation?: TruncationResult; resultLimitReached?: number };
export type GrepToolDetails = { truncation?: TruncationResult; matchLimitReached?: number; linesTruncated?: boolean };

const FOLDER = { type: "string", description: "The folder. By default, the working directory" };

function limitProperty(tool: keyof typeof DEFAULT_LIMITS): { type: string; description: string } {
  return { type: "number", description: `The most results to return. By default, ${DEFAULT_LIMITS[tool]}` };
}

export function createGrepToolDefinition(
  cwd: string,
  options: GrepToolOptions = {},
): BuiltinDefinition<GrepToolInput, GrepToolDetails | undefined> {
  return {
    name: "grep",
    label: "grep",
    description: "Find lines that match a pattern, as path:line: text. Binary files and what git ignores are skipped.",
    promptSnippet: "Search inside files",
    annotations: { readOnlyHint: true },
    parameters: objectSchema<GrepToolInput>(
      {
        pattern: { type: "string", description: "A JavaScript regular expression, tried on each line" },
        path: { type: "string", description: "The file or folder. By default, the working directory" },
        glob: { type: "string", description: "Only files that match this, such as *.py or src/**/*.css" },
        ignoreCase: { type: "boolean", description: "Take upper and lower case as the same" },
        literal: { type: "boolean", description: "Take the pattern as plain text" },
        context: { type: "number", description: "Lines to add on each side of a match" },
        limit: limitProperty("grep"),
      },
      ["pattern"],
    ),
    async execute(_id, input, signal) {
      return (await import("./grep.ts")).grep(
        resolveToolPath(input.path ?? ".", cwd),
        input,
        options.operations,
        signal,
      );
    },
  };
}

export function createFindToolDefinition(
  cwd: string,
  options: FindToolOptions = {},
): BuiltinDefinition<FindToolInput, FindToolDetails | undefined> {
  return {
    name: "find",
    label: "find",
    description: "List the files and folders, at any depth, whose path matches a glob. What git ignores is skipped.",
    promptSnippet: "Locate files by name",
    annotations: { readOnlyHint: true },
    parameters: objectSchema<FindToolInput>(
      {
        pattern: { type: "string", description: "A glob, such as *.py or src/**/*.css" },
        path: FOLDER,
        limit: limitProperty("find"),
      },
      ["pattern"],
    ),
    async execute(_id, input, signal) {
      return (await import("./find.ts")).find(
        resolveToolPath(input.path ?? ".", cwd),
        input,
        options.operations,
        signal,
      );
    },
  };
}

export function createLsToolDefinition(
  cwd: string,
  options: LsToolOptions = {},
): BuiltinDefinition<LsToolInput, LsToolDetails | undefined> {
  return {
    name: "ls",
    label: "ls",
    description: "Name what one folder holds, hidden files included. A folder's name ends with a slash.",
    promptSnippet: "See what a folder holds",
    annotations: { readOnlyHint: true },
    parameters: objectSchema<LsToolInput>({ path: FOLDER, limit: limitProperty("ls") }, []),
    async execute(_id, input) {
      return (await import("./ls.ts")).ls(resolveToolPath(input.path ?? ".", cwd), input, options.operations);
    },
  };
}
