import { dirname } from "node:path";
import { cleanupSessionResources } from "@earendil-works/pi-ai/session-resources";
import { resolvePath } from "../../base/paths.ts";
import { withTimeLimit } from "../../base/time-limit.ts";
import { createHeadlessUI } from "../extensions/headless-ui.ts";
import { releaseExtension, reportFailure } from "../extensions/lifetime.ts";
import { installProviders, uninstallProviders } from "../extensions/providers.ts";
import type { Extension, SessionShutdownEvent, SessionStartEvent } from "../extensions/types.ts";
import type { ResourceExtensionPaths } from "../resources.ts";
import { requireIdle, requireOpen, type SessionCore } from "./core.ts";
import { refreshModel } from "./model-choice.ts";
import type { ExtensionBindings } from "./session-types.ts";

const SHUTDOWN_LIMIT_MS = 5000;

/** Makes exactly `extensions` live, and releases the others. */
export function adoptExtensions(core: SessionCore, extensions: readonly Extension[]): void {
  const { runner, models, tools } = core;
  const leaving = runner.getExtensions().filter((extension) => !extensions.includes(extension));
  for (const extension of leaving) releaseExtension(extension);
  uninstallProviders(leaving, extensions, models);
  runner.adopt(extensions);
  for (const { path = "", message } of installProviders(extensions, models)) {
    runner.emitError({ extensionPath: path, event: "register_provider", error: message });
  }
  const { runtime } = core.resources.getExtensions();
  runtime.pendingProviderRegistrations = [];
  runtime.pendingNativeProviderRegistrations = [];
  tools.invalidate();
  if ([...leaving, ...extensions].some(({ providers }) => providers.length > 0)) refreshModel(core);
}

async function discoverResources(
  core: SessionCore,
  among: readonly Extension[],
  reason: "startup" | "reload",
): Promise<void> {
  const { runner, cwd } = core;
  const found: ResourceExtensionPaths = {};
  for (const subscriber of runner
    .subscribers("resources_discover")
    .filter(({ extension }) => among.includes(extension))) {
    const answer = await runner.call<"resources_discover">(subscriber, { type: "resources_discover", cwd, reason });
    const { path: _, ...origin } = subscriber.extension.sourceInfo;
    const metadata = { baseDir: dirname(subscriber.extension.resolvedPath), ...origin };
    for (const kind of ["skillPaths", "promptPaths", "themePaths"] as const) {
      const paths = [answer?.[kind] ?? []].flat().map((path) => ({ path: resolvePath(String(path), cwd), metadata }));
      if (paths.length > 0) found[kind] = [...(found[kind] ?? []), ...paths];
    }
  }
  if (Object.keys(found).length > 0) await core.resources.extendResources(found);
}

async function startExtensions(
  core: SessionCore,
  extensions: readonly Extension[],
  event: SessionStartEvent,
): Promise<void> {
  const starting = extensions.filter((extension) => !core.started.has(extension));
  for (const extension of starting) core.started.add(extension);
  for (const subscriber of core.runner.subscribers("session_start")) {
    if (starting.includes(subscriber.extension)) await core.runner.call<"session_start">(subscriber, event);
  }
  await discoverResources(core, starting, event.reason === "reload" ? "reload" : "startup");
}

/** Each extension that was started hears of its end once. One that hangs is named and left behind. */
export async function stopExtensions(
  core: SessionCore,
  extensions: readonly Extension[],
  event: SessionShutdownEvent,
): Promise<void> {
  const stopping = extensions.filter((extension) => core.started.delete(extension));
  const overrun = (): Error => new Error(`it did not finish within ${SHUTDOWN_LIMIT_MS / 1000} s and was left behind`);
  for (const subscriber of core.runner.subscribers("session_shutdown")) {
    if (!stopping.includes(subscriber.extension)) continue;
    await withTimeLimit(core.runner.call<"session_shutdown">(subscriber, event), SHUTDOWN_LIMIT_MS, overrun).catch(
      (error) => reportFailure(subscriber.extension, "session_shutdown", error.message),
    );
  }
}

/** Connects a front end. Binding again changes what is given, and starts no extension twice. */
export async function bindExtensions(core: SessionCore, bindings: ExtensionBindings): Promise<void> {
  const { runner, config } = core;
  const given = Object.entries(bindings).filter(([, value]) => value !== undefined);
  const isFirst = !core.isBound;
  core.isBound = true;
  core.bindings = { ...core.bindings, ...Object.fromEntries(given) };
  runner.setUIContext(core.bindings.uiContext ?? createHeadlessUI(config.appearance, core.bindings.onNotice));
  if (isFirst) runner.onError((error) => core.bindings.onError?.(error));
  await startExtensions(
    core,
    runner.getExtensions(),
    config.sessionStartEvent ?? { type: "session_start", reason: "startup" },
  );
}

const RELOAD_SHUTDOWN: SessionShutdownEvent = { type: "session_shutdown", reason: "reload" };

async function restart(core: SessionCore): Promise<void> {
  if (core.isBound && !core.isClosed)
    await startExtensions(core, core.runner.getExtensions(), { type: "session_start", reason: "reload" });
}

/** Swaps the extension at `path` for its rebuilt version, adds it, or removes it. The others are not disturbed. */
export async function replaceExtension(core: SessionCore, path: string, next: Extension | undefined): Promise<void> {
  const { activity, runner } = core;
  while (!activity.isIdle) await activity.settled();
  if (core.isClosed) return next && releaseExtension(next);
  await activity.during("reload", async () => {
    const live = runner.getExtensions();
    const at = live.findIndex((extension) => extension.path === path);
    await stopExtensions(core, at === -1 ? [] : live.slice(at, at + 1), RELOAD_SHUTDOWN);
    const replacement = next ? [next] : [];
    adoptExtensions(core, at === -1 ? [...live, ...replacement] : live.toSpliced(at, 1, ...replacement));
    await restart(core);
  });
}

/** Reads settings and every resource again. */
export async function reloadSession(core: SessionCore, beforeSessionStart?: () => void | Promise<void>): Promise<void> {
  const { activity, runner, resources } = core;
  requireOpen(core);
  requireIdle(core, "reload");
  await activity.during("reload", async () => {
    const { flagValues } = resources.getExtensions().runtime;
    await stopExtensions(core, runner.getExtensions(), RELOAD_SHUTDOWN);
    try {
      await resources.reload();
      const { extensions, runtime } = resources.getExtensions();
      for (const [name, value] of [...flagValues]) runtime.flagValues.set(name, value);
      adoptExtensions(core, extensions);
      await beforeSessionStart?.();
    } finally {
      await restart(core);
    }
  });
}

export function disposeSession(core: SessionCore): void {
  const { activity, runner, itself, listeners, sessionManager } = core;
  core.isClosed = true;
  activity.abort();
  activity.abortSideTasks("bash");
  activity.abortSideTasks("tool");
  // Providers stay, because other sessions may share the model runtime.
  for (const extension of [...runner.getExtensions(), itself])
    releaseExtension(extension, "its session was closed or replaced");
  listeners.clear();
  cleanupSessionResources(sessionManager.getSessionId());
}
