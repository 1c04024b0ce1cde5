import type { App } from "../app.ts";
import { browsePackages } from "../packages/browser.ts";
import { currentLoads } from "../packages/last-load.ts";
import { reloadChanges } from "../reload.ts";

export function managePackages(app: App): Promise<void> {
  const { screen, activity, runtime, options } = app;
  return browsePackages({
    screen,
    activity,
    place: { cwd: runtime.cwd, agentDir: runtime.services.agentDir },
    approve: options.approve,
    loads: () => currentLoads(runtime.services.resourceLoader),
    // During a turn the change is saved at once, and the watcher applies it afterwards.
    onChange: async () => (runtime.session.isIdle ? reloadChanges(app) : undefined),
  });
}
