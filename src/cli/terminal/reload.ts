import { watchResources } from "../../sdk/live-reload.ts";
import { type ReloadReport, reloadChanged } from "../../sdk/reload-changed.ts";
import type { App } from "./app.ts";
import { rememberLoads } from "./packages/last-load.ts";
import { applyPreferences } from "./preferences.ts";
import { attempt, confirmDone, paintDiagnostic, showText } from "./screen/notices.ts";
import { extensionName, reportProblems, showResources } from "./start-screen.ts";

const MAX_NAMES = 5;

/** Catches up with what has been loaded, and with what extensions added or changed as they started. */
export function refreshScreen(app: App): void {
  const { screen, activity, runtime } = app;
  applyPreferences(app);
  showResources(app);
  activity.set("loading", undefined);
  screen.tui.invalidate();
  screen.tui.requestRender();
  rememberLoads(runtime.services);
}

function listNames(paths: string[]): string[] {
  return paths.length > MAX_NAMES ? [`${paths.length} extensions`] : paths.map(extensionName);
}

function showReport(app: App, { loaded, removed, failed, text, diagnostics, ms }: ReloadReport): void {
  const { screen, problems, runtime } = app;
  const running = new Set(runtime.session.extensionRunner.getExtensionPaths());
  for (const path of [...loaded, ...removed]) problems.set(path, undefined);
  for (const { path, diagnostic } of failed) {
    const outcome = running.has(path) ? "the last working version is still running; save a fix" : diagnostic.hint;
    problems.set(path, { ...diagnostic, hint: outcome });
  }
  refreshScreen(app);
  reportProblems(app, diagnostics);
  const changes = Object.entries({ Reloaded: [...listNames(loaded), ...text], Unloaded: listNames(removed) });
  const summary = changes.flatMap(([verb, names]) => (names.length > 0 ? `${verb} ${names.join(", ")}` : []));
  if (summary.length > 0) confirmDone(screen, `↻ ${summary.join(". ")} (${ms} ms)`);
}

export function watchForSaves(app: App): () => void {
  return watchResources(app.runtime, {
    onReload: (report) => showReport(app, report),
    onProblem: (problem) => void showText(app.screen, () => paintDiagnostic(problem)),
  });
}

/** Applies a change that Pier itself has made to packages or settings, without waiting for the watcher. */
export async function reloadChanges(app: App): Promise<void> {
  showReport(app, await reloadChanged(app.runtime));
}

export async function reloadEverything(app: App): Promise<void> {
  const { screen, runtime } = app;
  await runtime.session.waitForIdle();
  screen.keybindings.reload();
  await runtime.session.modelRuntime.refresh({ allowNetwork: false });
  const report = await reloadChanged(runtime, { all: true });
  showReport(app, report);
  if (report.loaded.length + report.failed.length + report.text.length === 0) confirmDone(screen, "↻ Reloaded");
}

export async function reloadByHand(app: App): Promise<void> {
  if (app.runtime.session.isIdle) return app.inbox.holdDuring(() => reloadEverything(app));
  confirmDone(app.screen, "Reloading when this turn has ended");
  // Not awaited, so that the user can go on steering the turn.
  void attempt(app.screen, () => reloadEverything(app));
}
