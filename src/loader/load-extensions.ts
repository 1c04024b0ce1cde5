import type { Diagnostic } from "../base/diagnostics.ts";
import { PierError } from "../base/errors.ts";
import { realPath, statIfPresent } from "../base/files.ts";
import type { EventBus } from "../core/extensions/event-bus.ts";
import { runFactory } from "../core/extensions/run-factory.ts";
import type { Extension, ExtensionAPI, ExtensionRuntime } from "../core/extensions/types.ts";
import type { SourceInfo } from "../core/resources.ts";
import { diagnose } from "./modules/diagnose.ts";
import { withExitGuard } from "./modules/exit-guard.ts";
import { importEntry } from "./modules/import-entry.ts";
import { filesReachedFrom } from "./modules/import-log.ts";
import { createBatch, createScope, forgetChangedDependencies, type Scope } from "./modules/instances.ts";

export interface ExtensionSource {
  path: string;
  sourceInfo: SourceInfo;
}

export interface LoadOptions {
  cwd: string;
  agentDir: string;
  runtime: ExtensionRuntime;
  eventBus?: EventBus;
}

export interface LoadFailure {
  extensionPath: string;
  diagnostic: Diagnostic;
}

export interface LoadedExtensions {
  extensions: Extension[];
  failures: LoadFailure[];
}

const lastAttempts = new WeakMap<ExtensionRuntime, Map<string, Scope>>();

/**
 * The files that the latest attempt to load an extension asked for, with the hash of each as it was then. A file that
 * was missing has none. Undefined if there has been no attempt.
 */
export function filesAsLoaded(runtime: ExtensionRuntime, path: string): Map<string, string | undefined> | undefined {
  const scope = lastAttempts.get(runtime)?.get(path);
  if (!scope) return undefined;
  return new Map([...filesReachedFrom(scope.batch, scope.entry)].map((file) => [file, scope.batch.hashes.get(file)]));
}

async function importAndStart(scope: Scope, agentDir: string, pi: ExtensionAPI): Promise<void> {
  if (!statIfPresent(scope.entry)?.isFile()) throw new PierError("EXTENSION_MISSING", "there is no such file");
  const factory = (await importEntry(scope, agentDir)).default;
  if (typeof factory !== "function") {
    throw new PierError("EXTENSION_WITHOUT_FACTORY", "its default export is not a function", {
      hint: "end the file with `export default function (pi) { ... }`",
    });
  }
  await factory(pi);
}

/**
 * Runs each extension, in order. One that fails leaves nothing registered. Every call runs the extensions' own files
 * afresh, so this is also how they reload; their dependencies stay loaded.
 */
export async function loadExtensions(sources: ExtensionSource[], options: LoadOptions): Promise<LoadedExtensions> {
  const { agentDir, ...host } = options;
  const result: LoadedExtensions = { extensions: [], failures: [] };
  const batch = createBatch();
  const attempts = lastAttempts.get(options.runtime) ?? new Map();
  lastAttempts.set(options.runtime, attempts);
  forgetChangedDependencies();
  for (const { path, sourceInfo } of sources) {
    // Lets the terminal echo what is typed meanwhile.
    await new Promise(setImmediate);
    const start = process.hrtime.bigint();
    const scope = createScope(statIfPresent(path) ? realPath(path) : path, batch);
    attempts.set(path, scope);
    const factory = (pi: ExtensionAPI) => withExitGuard(scope, () => importAndStart(scope, agentDir, pi));
    try {
      const extension = await runFactory(factory, { ...host, path, sourceInfo });
      extension.loadMs = Number(process.hrtime.bigint() - start) / 1e6;
      result.extensions.push(extension);
    } catch (error) {
      result.failures.push({ extensionPath: path, diagnostic: diagnose(error, scope.entry) });
    }
  }
  return result;
}
