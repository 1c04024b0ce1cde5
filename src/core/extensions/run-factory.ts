import { PierError } from "../../base/errors.ts";
import { withTimeLimit } from "../../base/time-limit.ts";
import type { SourceInfo } from "../resources.ts";
import { createExtensionAPI } from "./api.ts";
import { releaseExtension } from "./lifetime.ts";
import { listAsPending } from "./providers.ts";
import type { EventBus, Extension, ExtensionFactory, ExtensionRuntime } from "./types.ts";

const DEFAULT_TIMEOUT_MS = 15_000;

export interface RunFactoryOptions {
  path: string;
  resolvedPath?: string;
  sourceInfo: SourceInfo;
  cwd: string;
  runtime: ExtensionRuntime;
  /** Instead of the runtime's own bus. */
  eventBus?: EventBus;
  /** By default `PI_EXTENSION_TIMEOUT_MS`, or 15 seconds. */
  timeoutMs?: number;
}

/** An extension that has registered nothing yet. */
export function createExtension(origin: Pick<RunFactoryOptions, "path" | "resolvedPath" | "sourceInfo">): Extension {
  const { path, resolvedPath = path, sourceInfo } = origin;
  return {
    path,
    resolvedPath,
    sourceInfo,
    handlers: new Map(),
    tools: new Map(),
    commands: new Map(),
    flags: new Map(),
    shortcuts: new Map(),
    messageRenderers: new Map(),
    entryRenderers: new Map(),
    toolRenderers: [],
    providers: [],
    warnings: [],
    lifetime: { cleanups: new Set() },
  };
}

/** Gives what a factory registered. If it throws or overruns, nothing of it remains. */
export async function runFactory(factory: ExtensionFactory, options: RunFactoryOptions): Promise<Extension> {
  const timeoutMs = options.timeoutMs ?? (Number(process.env.PI_EXTENSION_TIMEOUT_MS) || DEFAULT_TIMEOUT_MS);
  const extension = createExtension(options);
  const overrun = (): PierError =>
    new PierError("EXTENSION_TIMEOUT", `the extension did not finish loading within ${timeoutMs / 1000} s`, {
      hint: "move slow work into a session_start handler, or raise PI_EXTENSION_TIMEOUT_MS",
    });
  try {
    await withTimeLimit(factory(createExtensionAPI(extension, options)), timeoutMs, overrun);
    listAsPending(extension, options.runtime);
    return extension;
  } catch (error) {
    releaseExtension(extension, "the extension failed to load");
    throw error;
  }
}
