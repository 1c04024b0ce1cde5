import type { ExtensionUIContext } from "../../../core/extensions/types.ts";
import { getAvailableThemesWithPaths, getThemeByName, setTheme, theme } from "../../../ui/theme/active.ts";
import type { Theme } from "../../../ui/theme/theme.ts";
import type { View } from "../app.ts";
import { notify } from "../screen/notices.ts";
import { createDialogs } from "./dialogs.ts";
import { createEditorControls } from "./editor.ts";
import { createSlots } from "./slots.ts";

/** The terminal's `ctx.ui`. The session keeps track of which extension set what, and undoes it when that one goes. */
export function createUiContext(view: View): ExtensionUIContext {
  const { screen, transcript } = view;
  return {
    ...createDialogs(view),
    ...createSlots(view),
    ...createEditorControls(view),
    notify: (message, tone) => void notify(screen, String(message), tone),
    theme,
    getAllThemes: getAvailableThemesWithPaths,
    getTheme: getThemeByName,
    setTheme: (choice) => setTheme(choice as string | Theme),
    getToolsExpanded: () => transcript.style.expanded,
    setToolsExpanded: (expanded) => transcript.restyle({ expanded }),
  };
}
