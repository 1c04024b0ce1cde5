import { errorMessage } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { confirmDone, notify } from "../screen/notices.ts";

/** Confirms a change that may have been written to the settings, and says so if writing failed. */
export function confirmSaved({ screen, runtime }: App, message: string): void {
  confirmDone(screen, message);
  const failure = runtime.session.settingsManager.drainErrors().at(-1);
  if (failure)
    notify(
      screen,
      `Settings cannot be saved, so changes last until you quit: ${errorMessage(failure.error)}`,
      "warning",
    );
}
