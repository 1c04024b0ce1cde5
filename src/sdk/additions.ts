/* The part of the public API that Pi does not have. A package that uses it runs in Pier only. */
export { type Diagnostic, formatDiagnostic } from "../base/diagnostics.ts";
export { errorMessage, formatError, PierError } from "../base/errors.ts";
export { withFileLock } from "../base/file-lock.ts";
export { readText, realPath, statIfPresent, writeFileAtomic } from "../base/files.ts";
export { closedObject, jsonSchemaDefs } from "../base/json-schema.ts";
export { ancestors, findProjectRoot, findRepositoryRoot, isInside, resolvePath } from "../base/paths.ts";
export { plainLine, plainText } from "../base/plain-text.ts";
export { createMasker, redactSecrets } from "../base/secrets.ts";
export { PIER_VERSION } from "../base/version.ts";
export { readVersionedJson } from "../base/versioned-json.ts";
export { visibleText } from "../base/visible-escapes.ts";
export { runProcess } from "../core/process/run.ts";
export { parseCommandArgs } from "../core/prompts/arguments.ts";
export { resolveToolPath } from "../core/tools/paths.ts";
export { listImportedFiles } from "../loader/modules/graph.ts";
export { bindRuntime } from "./bind-runtime.ts";
export { watchResources } from "./live-reload.ts";
export * from "./package-config.ts";
