import {
  findNodeAtLocation,
  type JSONPath,
  type ParseError,
  parse,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { positionAt } from "./diagnostics.ts";
import { PierError } from "./errors.ts";
import { readTextIfPresent } from "./files.ts";

export type JsonObject = Record<string, unknown>;
export type JsonPath = JSONPath;

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every((item) => typeof item === "string");
}

export class JsonSyntaxError extends PierError {
  readonly path: string;
  readonly reason: string;
  readonly line: number;
  readonly column: number;

  constructor(path: string, reason: string, { line, column }: { line: number; column: number }) {
    super("INVALID_JSON", `${path}:${line}:${column}: ${reason}`, {
      detail: "The file was left as it is.",
      hint: "fix that line and try again",
    });
    this.path = path;
    this.reason = reason;
    this.line = line;
    this.column = column;
  }
}

function parseLeniently(text: string, path: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [first] = errors;
  if (!first) return value;
  const reason = /^<{7} /m.test(text)
    ? "the file has merge-conflict markers"
    : printParseErrorCode(first.error)
        .replace(/\B[A-Z]/g, " $&")
        .toLowerCase();
  throw new JsonSyntaxError(path, reason, positionAt(text, first.offset));
}

/** JSON with comments and trailing commas. Undefined for a text with no value. `path` names the file in errors. */
export function parseJsonc(text: string, path: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return parseLeniently(text, path);
  }
}

/** As `parseJsonc`, for a file that must hold an object. An empty text is an empty object. */
export function parseJsoncObject(text: string, path: string): JsonObject {
  const value = parseJsonc(text, path);
  if (value === undefined) return {};
  if (isJsonObject(value)) return value;
  throw new JsonSyntaxError(path, "expected an object, in { }", locateJson(text, []));
}

/** Undefined when the file is not there. */
export function readJsoncObject(path: string): JsonObject | undefined {
  const text = readTextIfPresent(path);
  return text === undefined ? undefined : parseJsoncObject(text, path);
}

/** Where the value at `keys` is written or, if it is missing, its nearest parent. */
export function locateJson(text: string, keys: JsonPath): { line: number; column: number } {
  const tree = parseTree(text);
  for (let depth = keys.length; tree && depth >= 0; depth--) {
    const node = findNodeAtLocation(tree, keys.slice(0, depth));
    if (node) return positionAt(text, node.offset);
  }
  return { line: 1, column: 1 };
}
