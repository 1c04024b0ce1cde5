import { plainLine } from "../../../base/plain-text.ts";
import { SessionManager } from "../../../core/session/manager.ts";
import { SessionSelectorComponent } from "../../../ui/selectors/session.ts";
import { showDialog } from "../screen/dialogs.ts";
import { pickKey } from "../screen/pick.ts";
import type { Screen } from "../screen/screen.ts";

export interface SessionSearch {
  cwd: string;
  /** The folder that the user chose for sessions, if any. */
  dir: string | undefined;
  current?: { path: string | undefined; rename(name: string): void };
}

/** Gives the file of the chosen session. */
export function pickSession(screen: Screen, { cwd, dir, current }: SessionSearch): Promise<string | undefined> {
  const renameSession = async (path: string, name = ""): Promise<void> => {
    if (path === current?.path) current.rename(name);
    else SessionManager.open(path, dir).appendSessionInfo(name);
  };
  return showDialog<string>(
    screen,
    (done, cancel) =>
      new SessionSelectorComponent(
        (...progress) => SessionManager.list(cwd, dir, ...progress),
        (...progress) => SessionManager.listAll(dir, ...progress),
        done,
        cancel,
        cancel,
        () => screen.tui.requestRender(),
        { renameSession },
        current?.path,
      ),
  );
}

export function askAboutMissingFolder(screen: Screen, missing: string): Promise<"fork" | "continue" | undefined> {
  return pickKey(screen, `This conversation began in ${plainLine(missing)}, which is gone`, {
    fork: "Continue in a copy that belongs to this folder",
    continue: "Continue it here, for this run",
  });
}
