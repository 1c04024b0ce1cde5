import { errorMessage, PierError } from "../../base/errors.ts";
import type { Extension, ExtensionError } from "./types.ts";

export function describeFailure(extensionPath: string, event: string, error: unknown): ExtensionError {
  const hint = error instanceof PierError && error.hint ? `; ${error.hint}` : "";
  return {
    extensionPath,
    event,
    error: errorMessage(error) + hint,
    stack: error instanceof Error ? error.stack : undefined,
  };
}

/** Reports an error under the extension's name. One from before a session adopted it becomes a warning. */
export function reportFailure(extension: Extension, event: string, error: unknown): void {
  if (extension.host) extension.host.report(describeFailure(extension.path, event, error));
  else extension.warnings.push({ type: "warning", path: extension.path, message: `${event}: ${errorMessage(error)}` });
}

export function assertLive({ path, lifetime }: Extension): void {
  if (!lifetime.endedBecause) return;
  throw new PierError("STALE_EXTENSION", `this \`pi\` or \`ctx\` of ${path} is stale: ${lifetime.endedBecause}`, {
    hint: "stop timers in session_shutdown, and after a change of session use the `ctx` that `withSession` receives",
  });
}

/** Runs `cleanup` once: when the returned function is called, or else when the extension is released. */
export function onRelease({ lifetime }: Extension, cleanup: () => void): () => void {
  const once = (): void => {
    if (lifetime.cleanups.delete(once)) cleanup();
  };
  lifetime.cleanups.add(once);
  return once;
}

/** Undoes what an extension holds outside its own record, and makes its `pi` and contexts throw. */
export function releaseExtension(extension: Extension, because = "the extension was reloaded"): void {
  // Cleanups come first, since they call into the extension's components, which may still use their context.
  for (const cleanup of [...extension.lifetime.cleanups]) {
    try {
      cleanup();
    } catch (error) {
      reportFailure(extension, "release", error);
    }
  }
  extension.lifetime.endedBecause ??= because;
}
