import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Static, TSchema } from "typebox";
import { Errors } from "typebox/value";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument } from "yaml";
import { formatLocation } from "../base/diagnostics.ts";
import { errorMessage, formatError, PierError } from "../base/errors.ts";
import { readText, statIfPresent } from "../base/files.ts";
import { CONFIG_DIR_NAME, findProjectRoot, getAgentDir } from "../base/paths.ts";
import type { ExtensionAPI, ExtensionContext } from "../core/extensions/types.ts";

export type KeyPath = readonly (string | number)[];

export interface ConfigFile<Value> {
  path: string;
  value: Value;
  /** The error to throw for a rule that a schema cannot state. It names the line of the value at `keys`. */
  errorAt(keys: KeyPath, message: string, hint?: string): PierError;
}

export interface ScopedConfigFile<Value> extends ConfigFile<Value> {
  scope: "user" | "project";
}

/** What an extension's `ctx` already provides. */
export interface ConfigContext {
  cwd: string;
  agentDir?: string;
  isProjectTrusted(): boolean;
}

const MAX_CONFIG_BYTES = 1024 * 1024;
const TYPE_NAMES: Record<string, string> = {
  array: "a list, such as [a, b]",
  boolean: "true or false",
  integer: "a whole number",
  number: "a number",
  object: "lines of `key: value`",
  string: "text",
};
const SYNTAX_HINTS: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: "check the indentation, and quote a value that holds a colon",
  MULTILINE_IMPLICIT_KEY: "write `key: value` with an ordinary space after the colon, and leave out any ``` line",
};
const YAML_NAME = /^[^.].*\.ya?ml$/;

/** Where the key of the value at `keys` stands, or failing that, the nearest value around it. */
function offsetOf(document: Document, keys: KeyPath): number {
  if (keys.length === 0) return 0;
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === String(keys.at(-1)))?.key
    : document.getIn(keys, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, keys.slice(0, -1));
}

function firstViolation(schema: TSchema, value: unknown): { keys: KeyPath; message: string } | undefined {
  // A key that `additionalProperties: false` rejects is reported twice, and "boolean" is the report that says less.
  const errors = Errors(schema, value).filter(({ keyword }) => keyword !== "boolean");
  const [error] = errors;
  if (!error) return undefined;
  const keys = error.instancePath.split("/").slice(1);
  if (error.keyword === "additionalProperties") {
    return { keys: [...keys, ...error.params.additionalProperties.slice(0, 1)], message: "is not a known key" };
  }
  if (error.keyword === "required") {
    return { keys: [...keys, ...error.params.requiredProperties.slice(0, 1)], message: "is missing" };
  }
  const choices = errors.flatMap((other) => {
    if (other.instancePath !== error.instancePath) return [];
    if (other.keyword === "const") return [other.params.allowedValue];
    return other.keyword === "enum" ? other.params.allowedValues : [];
  });
  if (choices.length > 0) return { keys, message: `must be one of: ${choices.join(", ")}` };
  if (error.keyword !== "type") return { keys, message: error.message };
  const kinds = [error.params.type].flat().map((type) => TYPE_NAMES[type] ?? type);
  return { keys, message: `${keys.length === 0 ? "the file " : ""}must be ${kinds.join(" or ")}` };
}

/** A list or a map whose lines are all commented out reads as null. Any other missing value stays a fault. */
function withoutEmptied(
  value: unknown,
  { properties = {} }: { properties?: Record<string, { type?: unknown }> },
): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const isCollection = (key: string): boolean =>
    properties[key]?.type === "array" || properties[key]?.type === "object";
  return Object.fromEntries(Object.entries(value).filter(([key, item]) => item !== null || !isCollection(key)));
}

/** Reads one YAML file and checks it against a JSON Schema. A file with nothing in it is an empty map. */
export function readConfigFile<Schema extends TSchema>(path: string, schema: Schema): ConfigFile<Static<Schema>> {
  const lineCounter = new LineCounter();
  const fault = (offset: number, message: string, hint = "correct the file and try again"): PierError => {
    const { line, col } = lineCounter.linePos(offset);
    return new PierError("INVALID_CONFIG", `${formatLocation({ path, line, column: col })}: ${message}`, { hint });
  };
  const stats = statIfPresent(path);
  if (!stats?.isFile()) throw fault(0, "is not a file, or is a link that leads to none");
  if (stats.size > MAX_CONFIG_BYTES) throw fault(0, "is larger than the limit of 1 MB");
  // YAML counts a lone CR as a line break and the parser does not, so one comment would swallow the rest of the file.
  const text = readText(path).replace(/\r\n?/g, "\n");
  if (text.includes("\0")) throw fault(0, "is not UTF-8 text", "save the file as UTF-8");
  const document = parseDocument(text, { lineCounter, prettyErrors: false });
  const [syntaxError] = document.errors;
  if (syntaxError?.code === "MULTIPLE_DOCS") throw fault(syntaxError.pos[0], "a second document begins here");
  if (syntaxError) throw fault(syntaxError.pos[0], syntaxError.message, SYNTAX_HINTS[syntaxError.code]);
  // The parser only warns of an unknown tag, and drops it from the value.
  const tag = document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
  if (tag) throw fault(tag.pos[0], tag.message, "quote a value that begins with !");

  const errorAt = (keys: KeyPath, message: string, hint?: string): PierError =>
    fault(offsetOf(document, keys), keys.length > 0 ? `${keys.join(".")} ${message}` : message, hint);
  let value: unknown;
  try {
    value = withoutEmptied(document.toJS() ?? {}, schema);
  } catch (error) {
    throw fault(0, errorMessage(error), "quote a value that begins with *");
  }
  const violation = firstViolation(schema, value);
  if (violation) throw errorAt(violation.keys, violation.message);
  return { path, value: value as Static<Schema>, errorAt };
}

/** The folders that hold packages' configuration: the user's, then the project's if it is trusted. */
export function packageConfigDirs(ctx: ConfigContext): { scope: "user" | "project"; dir: string }[] {
  const agentDir = ctx.agentDir ?? getAgentDir();
  const user = { scope: "user", dir: join(agentDir, "config") } as const;
  if (!ctx.isProjectTrusted()) return [user];
  return [user, { scope: "project", dir: join(findProjectRoot(ctx.cwd, agentDir), CONFIG_DIR_NAME, "config") }];
}

function yamlFilesIn(dir: string): string[] {
  if (!statIfPresent(dir)?.isDirectory()) return [];
  return readdirSync(dir)
    .filter((file) => YAML_NAME.test(file))
    .sort()
    .map((file) => join(dir, file));
}

/** The files `config/<name>.yaml` and `config/<name>/*.yaml`, the user's before the project's. */
export function findPackageConfig(name: string, ctx: ConfigContext): { scope: "user" | "project"; path: string }[] {
  return packageConfigDirs(ctx).flatMap(({ scope, dir }) => {
    if (!statIfPresent(dir)?.isDirectory()) return [];
    // A broken link is found too, so that it is reported. Passing over it would lift the limits that it stood for.
    const single = [`${name}.yaml`, `${name}.yml`]
      .map((file) => join(dir, file))
      .filter((path) => lstatSync(path, { throwIfNoEntry: false }));
    return [...single, ...yamlFilesIn(join(dir, name))].map((path) => ({ scope, path }));
  });
}

/** Reads what `findPackageConfig` finds. The first fault is thrown, with its file and line. */
export function readPackageConfig<Schema extends TSchema>(
  name: string,
  schema: Schema,
  ctx: ConfigContext,
): ScopedConfigFile<Static<Schema>>[] {
  return findPackageConfig(name, ctx).map(({ scope, path }) => ({ scope, ...readConfigFile(path, schema) }));
}

/** An error with its hint, for `ctx.ui.notify`, which adds a label of its own. */
export function describeFault(error: unknown): string {
  return formatError(error).replace(/^error: /, "");
}

/** Shows a fault as the user's to correct, where a thrown one would read as a failure of the extension. */
export function reportFault(ctx: ExtensionContext, error: unknown): void {
  ctx.setExitCode(1);
  ctx.ui.notify(describeFault(error), "error");
}

/**
 * Calls `load` when the session starts, and returns a function that gives its result or throws its error. After an
 * error no prompt is taken and no tool runs, since the configuration may have been there to forbid something.
 */
export function requireConfig<Config>(pi: ExtensionAPI, load: (ctx: ExtensionContext) => Config): () => Config {
  let loaded: { config: Config } | undefined;
  let hasTried = false;
  let fault: unknown = new PierError("NOT_STARTED", "the session has not started");
  function start(ctx: ExtensionContext): void {
    hasTried = true;
    try {
      loaded = { config: load(ctx) };
    } catch (error) {
      fault = error;
      reportFault(ctx, fault);
    }
  }
  pi.on("session_start", (_event, ctx) => start(ctx));
  pi.on("input", (_event, ctx) => {
    // A program that never calls `bindExtensions` sends no `session_start`.
    if (!hasTried) start(ctx);
    if (loaded) return undefined;
    ctx.ui.notify(`${describeFault(fault)}\n  Nothing runs until that is corrected and loaded with /reload.`, "error");
    return { action: "handled" } as const;
  });
  pi.on("tool_call", () => (loaded ? undefined : { block: true, reason: describeFault(fault) }));
  return () => {
    if (!loaded) throw fault;
    return loaded.config;
  };
}
