import { SourceMap, type SourceMapPayload } from "node:module";
import { compileFunction } from "node:vm";
import { moduleRunnerTransformSync, type OxcError, transformSync } from "oxc-transform";
import { positionAt } from "../../base/diagnostics.ts";
import { COMMONJS_VARIABLES, type CompiledFile, isTypeScript, type LazyImport, type Position } from "./compiled.ts";
import { nameDefaultImports, readModuleHeader } from "./module-header.ts";
import { narrowText } from "./narrow-text.ts";

/** Maps a position in the output of one step to its input. */
type Step = (position: Position) => Position;

interface Job {
  path: string;
  /** The text after the steps so far. */
  code: string;
  /** Recorded only on request, since source maps are needed only to explain an error. */
  steps?: Step[];
}

const NEEDS_LOWERING = /\busing\s+[\w$]+\s*=/;
const EMPTY_EXPORT = /^export \{\};\n$(?!.)/m;
const REQUIRE_CALL = /\brequire\d*\(\s*(["'])([^"'\n]+)\1\s*\)/g;
const IMPORT_IN_STRING = /\b(?:Function|eval)\)?\s*\([^)]{0,200}\bimport\s*\(/;
const IMPORT_META = "__vite_ssr_import_meta__";
const DYNAMIC_IMPORT = "__vite_ssr_dynamic_import__";

function mapThrough(map: unknown): Step {
  let decoded: SourceMap | undefined;
  return (position) => {
    decoded ??= new SourceMap(map as SourceMapPayload);
    const entry = decoded.findEntry(position.line - 1, position.column - 1);
    return "originalLine" in entry ? { line: entry.originalLine + 1, column: entry.originalColumn + 1 } : position;
  };
}

function toOriginal(steps: Step[], position: Position): Position {
  return steps.reduceRight((at, step) => step(at), position);
}

/** Complaints that carry one of TypeScript's own numbers leave code that runs, and types are not checked here. */
function isFatal(error: OxcError, output: string): boolean {
  return String(error.severity) === "Error" && !(output && /\bTS\(\d+\)/.test(error.codeframe ?? ""));
}

function advance(job: Job, result: { code: string; map?: unknown; errors: OxcError[] }): void {
  const error = result.errors.find((candidate) => isFatal(candidate, result.code));
  if (error) {
    const before = Buffer.from(job.code).toString("utf8", 0, Math.max(0, ...error.labels.map(({ start }) => start)));
    const position = toOriginal(job.steps ?? [], positionAt(before, before.length));
    throw Object.assign(new SyntaxError(error.message), { source: { path: job.path, position } });
  }
  job.code = result.code;
  job.steps?.push(mapThrough(result.map));
}

function stripTypes(job: Job): void {
  const options = { target: "node20.19", decorator: { legacy: true }, sourcemap: Boolean(job.steps) };
  advance(job, transformSync(job.path, job.code, { ...options, sourceType: "unambiguous" }));
  // TypeScript marks a file whose imports were all types as a module, even if it assigns `module.exports`.
  if (/\bmodule\.exports\b/.test(job.code)) job.code = job.code.replace(EMPTY_EXPORT, "");
}

function parses(code: string, parameters: string[] = []): boolean {
  try {
    compileFunction(code, parameters);
    return true;
  } catch {
    return false;
  }
}

/** Node's own rule for a file of unstated type: whatever does not parse as CommonJS is an ES module. */
function isCommonJs({ path, code }: Job): boolean {
  if (/\.m[jt]s$/.test(path)) return false;
  return path.endsWith(".cjs") || parses(code, COMMONJS_VARIABLES);
}

/** In a static block, `await` is an error both as an operator and as a name, except within a function. */
function hasTopLevelAwait(body: string): boolean {
  return /\bawait\b/.test(body) && !parses(`(class{static{${body}\n}})`);
}

function rewriteImports(job: Job, extension: string): LazyImport[] {
  const result = moduleRunnerTransformSync(`file${extension}`, job.code, { sourcemap: Boolean(job.steps) });
  advance(job, result);
  return result.dynamicDeps.map((specifier) => ({ specifier, kind: "dynamic" }));
}

/** Puts `opening` in place of the first `replaced` characters. */
function wrap(job: Job, opening: string, replaced: number, closing: string): void {
  const { line: lines, column: columns } = positionAt(job.code, replaced);
  job.steps?.push(({ line, column }) => ({
    line: line + lines - 1,
    column: line === 1 ? Math.max(1, column - opening.length + columns - 1) : column,
  }));
  job.code = `${opening}${job.code.slice(replaced)}\n${closing}`;
}

type Wrapped = Pick<CompiledFile, "format" | "imports" | "stars" | "lazyImports">;

function wrapCommonJs(job: Job): Wrapped {
  const needsParsing = /\bimport\s*\(/.test(job.code) || (job.path.endsWith(".cjs") && !parses(job.code));
  const lazyImports = needsParsing ? rewriteImports(job, ".cjs") : [];
  wrap(job, `(function(${COMMONJS_VARIABLES},${DYNAMIC_IMPORT}){`, /^#!.*/.exec(job.code)?.[0].length ?? 0, "})");
  return { format: "commonjs", imports: [], stars: [], lazyImports };
}

/** A generator, so that a module can be linked, with its functions hoisted, before its imports have run. */
function wrapModule(job: Job): Wrapped {
  const source = job.code;
  const lazyImports = rewriteImports(job, ".mjs");
  const header = readModuleHeader(job.code, isTypeScript(job.path));
  const { imports, stars, code, length } = header;
  const [getters, body] = nameDefaultImports(source, header, job.code.slice(length), isTypeScript(job.path));
  job.code = job.code.slice(0, length) + body;
  const isAsync = hasTopLevelAwait(body);
  const variables = `${COMMONJS_VARIABLES},${DYNAMIC_IMPORT},${IMPORT_META},__pier_imports__,__pier_export__`;
  const generator = `${isAsync ? "async " : ""}function*(){${code}${getters}yield;`;
  wrap(job, `(function(${variables}){"use strict";return(${generator}`, length, "})()})");
  return { format: isAsync ? "async" : "module", imports, stars, lazyImports };
}

function run(job: Job): CompiledFile {
  if (isTypeScript(job.path) || job.path.endsWith(".jsx") || NEEDS_LOWERING.test(job.code)) stripTypes(job);
  const wrapped = isCommonJs(job) ? wrapCommonJs(job) : wrapModule(job);
  for (const [, , specifier = ""] of job.code.matchAll(REQUIRE_CALL)) {
    wrapped.lazyImports.push({ specifier, kind: "require" });
  }
  const { code } = job;
  const usesImportMeta = code.indexOf(IMPORT_META) !== code.lastIndexOf(IMPORT_META);
  return { ...wrapped, code, usesImportMeta, evalsImport: IMPORT_IN_STRING.test(code) };
}

/** Throws a `SourceFault` if the file does not compile. */
export function compile(path: string, source: string): CompiledFile {
  try {
    const file = run({ path, code: source });
    return { ...file, code: narrowText(file.code, source) };
  } catch {
    // Again with source maps, which place the fault in the original text.
    return run({ path, code: source, steps: [] });
  }
}

/** A function from positions in the compiled file to positions in `source`. */
export function mapPositions(path: string, source: string): Step {
  const steps: Step[] = [];
  run({ path, code: source, steps });
  return (position) => toOriginal(steps, position);
}
