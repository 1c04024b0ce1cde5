import type { Place } from "../../../loader/discover/top-level.ts";
import { isKey } from "../../../ui/dialogs/dialog.ts";
import type { ScopeOptions } from "../../packages/scopes.ts";
import { Activity } from "../screen/activity.ts";
import { manageExit } from "../screen/exit.ts";
import { createScreen } from "../screen/screen.ts";
import { browsePackages } from "./browser.ts";
import { recallLoads } from "./last-load.ts";

/** `pi config`: the package browser without an agent. */
export async function runConfig(place: Place, options: ScopeOptions): Promise<void> {
  const screen = createScreen({ tuiMode: "regular" });
  const exit = manageExit(screen);
  const loads = recallLoads(place.agentDir);
  screen.slot.setEditor({
    render: () => [],
    invalidate() {},
    handleInput: (data) => isKey(data, "app.clear") && void exit.quit(130),
  });
  const browsing = browsePackages({ ...options, screen, place, activity: new Activity(screen), loads: () => loads });
  screen.start();
  await browsing.then(() => exit.quit(), exit.fail);
}
