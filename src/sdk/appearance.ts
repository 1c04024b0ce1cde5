import type { ThemeAccess } from "../core/extensions/headless-ui.ts";
import {
  getAvailableThemesWithPaths,
  getThemeByName,
  initTheme,
  setRegisteredThemes,
  theme,
  themeChoice,
} from "../ui/theme/active.ts";
import type { ThemeDefinition } from "../ui/theme/theme.ts";
import type { AgentSessionServices } from "./services.ts";

/** The theme side of `ctx.ui` without a screen, where extensions still style text and list themes. */
export function appearanceOf(services: () => AgentSessionServices): ThemeAccess {
  let registered: unknown;
  function register(): void {
    const { themes } = services().resourceLoader.getThemes();
    if (themes !== registered) setRegisteredThemes(themes as ThemeDefinition[]);
    registered = themes;
  }
  return {
    get theme() {
      register();
      if (themeChoice() === undefined) initTheme(services().settingsManager.getTheme());
      return theme;
    },
    getAllThemes() {
      register();
      return getAvailableThemesWithPaths();
    },
    getTheme(name) {
      register();
      return getThemeByName(name);
    },
  };
}
