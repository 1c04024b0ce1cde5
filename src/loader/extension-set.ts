import type { Diagnostic } from "../base/diagnostics.ts";
import { releaseExtension } from "../core/extensions/lifetime.ts";
import { runFactory } from "../core/extensions/run-factory.ts";
import type { Extension, ExtensionRuntime, LoadExtensionsResult } from "../core/extensions/types.ts";
import { createSyntheticSourceInfo, type SourceInfo } from "../core/resources.ts";
import { type ExtensionSource, loadExtensions } from "./load-extensions.ts";
import { diagnose } from "./modules/diagnose.ts";
import type { DefaultResourceLoaderOptions, InlineExtension } from "./resource-options.ts";

export type LoadAttempt = { extension: Extension } | { diagnostic: Diagnostic };

/** The attempts made so far in one reload, by path, so that no extension runs twice. */
export type Attempts = Map<string, LoadAttempt>;

const quoted = (word: string): string => (/^[\w@:/.~+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function remedy({ source, scope, origin, path }: SourceInfo): string {
  if (scope === "temporary") return "fix the file, or start without it";
  const flag = scope === "project" ? " -l" : "";
  const disable = `\`pi disable${flag} ${quoted(origin === "package" ? source : path)}\``;
  const isFetched = origin === "package" && /^(\w{2,}:|\S+@\S+:)/.test(source) && !source.startsWith("builtin:");
  return isFetched ? `run \`pi update${flag} ${quoted(source)}\`, or ${disable}` : `fix the file, or run ${disable}`;
}

/** Adds the package's name, and the command that gets the user going again. */
function explain(diagnostic: Diagnostic, sourceInfo: SourceInfo): Diagnostic {
  const subject = sourceInfo.origin === "package" ? `an extension of ${sourceInfo.source}` : "the extension";
  const hint = [diagnostic.hint, remedy(sourceInfo)].filter(Boolean).join("; otherwise ");
  return { ...diagnostic, message: `${subject} did not load: ${diagnostic.message}`, hint };
}

export async function attemptFiles(
  sources: ExtensionSource[],
  options: DefaultResourceLoaderOptions,
  runtime: ExtensionRuntime,
): Promise<Attempts> {
  const { cwd, agentDir, eventBus } = options;
  const { extensions, failures } = await loadExtensions(sources, { cwd, agentDir, runtime, eventBus });
  const attempts: Attempts = new Map(extensions.map((extension) => [extension.path, { extension }]));
  for (const { path, sourceInfo } of sources) {
    const failure = failures.find(({ extensionPath }) => extensionPath === path);
    if (failure) attempts.set(path, { diagnostic: explain(failure.diagnostic, sourceInfo) });
  }
  return attempts;
}

async function attemptInline(
  inline: InlineExtension,
  path: string,
  { cwd, eventBus }: DefaultResourceLoaderOptions,
  runtime: ExtensionRuntime,
): Promise<LoadAttempt> {
  const { factory, hidden } = typeof inline === "function" ? { factory: inline, hidden: undefined } : inline;
  try {
    const sourceInfo = createSyntheticSourceInfo(path, { source: "inline" });
    const extension = await runFactory(factory, { path, sourceInfo, cwd, runtime, eventBus });
    return { extension: Object.assign(extension, { hidden }) };
  } catch (error) {
    return { diagnostic: diagnose(error, path) };
  }
}

/**
 * Loads `sources` and the inline extensions. Those already in `attempts` are kept as they are, and any there that is
 * no longer wanted is released.
 */
export async function loadExtensionSet(
  sources: ExtensionSource[],
  options: DefaultResourceLoaderOptions,
  runtime: ExtensionRuntime,
  attempts: Attempts,
): Promise<LoadExtensionsResult> {
  const inlines = (options.extensionFactories ?? []).map((inline, index) => ({
    inline,
    path: `<inline:${typeof inline === "function" ? index + 1 : inline.name}>`,
  }));
  const wanted = new Set([...sources, ...inlines].map(({ path }) => path));
  for (const [path, attempt] of attempts) {
    if (!wanted.has(path) && "extension" in attempt)
      releaseExtension(attempt.extension, "the project's settings replace it");
  }
  const fresh = sources.filter(({ path }) => !attempts.has(path));
  for (const [path, attempt] of await attemptFiles(fresh, options, runtime)) attempts.set(path, attempt);
  for (const { inline, path } of inlines) {
    if (!attempts.has(path)) attempts.set(path, await attemptInline(inline, path, options, runtime));
  }
  return { ...sortAttempts(attempts, wanted), runtime };
}

/** Parts the attempts at `paths`, in that order, into those that worked and those that did not. */
export function sortAttempts(
  attempts: Attempts,
  paths: Iterable<string> = attempts.keys(),
): Omit<LoadExtensionsResult, "runtime"> {
  const result: Omit<LoadExtensionsResult, "runtime"> = { extensions: [], errors: [] };
  for (const path of paths) {
    const attempt = attempts.get(path) as LoadAttempt;
    if ("extension" in attempt) result.extensions.push(attempt.extension);
    else result.errors.push({ path, error: attempt.diagnostic.message, diagnostic: attempt.diagnostic });
  }
  return result;
}
