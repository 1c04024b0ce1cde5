import type { Settings } from "../../base/settings/types.ts";
import { initTheme, setRegisteredThemes, theme } from "../../ui/theme/active.ts";
import type { App } from "./app.ts";

const DEFAULT_MENU_HEIGHT = 8;
const applied = new WeakMap<App, Settings>();

/** The editor's rules show the thinking level, or that the line is a shell command. */
export function colorEditor({ screen, runtime }: App): void {
  screen.defaultEditor.borderColor = (text) => {
    const isShell = screen.editor.getText().trimStart().startsWith("!");
    return isShell ? theme.fg("bashMode", text) : theme.getThinkingBorderColor(runtime.session.thinkingLevel)(text);
  };
}

/**
 * Brings the screen in line with the settings and the loaded themes. What a key, a flag or an extension has chosen
 * for this run stays, until the setting itself changes.
 */
export function applyPreferences(app: App): void {
  const { screen, runtime, transcript, options } = app;
  const settings = runtime.session.settingsManager.getSettings();
  const before = applied.get(app);
  applied.set(app, settings);
  setRegisteredThemes(runtime.services.resourceLoader.getThemes().themes);
  if (before ? before.theme !== settings.theme : !options.useTheme) initTheme(settings.theme);
  if (before?.hideThinkingBlock !== settings.hideThinkingBlock)
    transcript.restyle({ hideThinking: settings.hideThinkingBlock ?? false });
  screen.externalEditor = runtime.session.settingsManager.getExternalEditorCommand();
  screen.tui.setShowHardwareCursor(settings.showHardwareCursor ?? false);
  for (const editor of new Set([screen.defaultEditor, screen.editor])) {
    editor.setPaddingX?.(settings.editorPaddingX ?? 1);
    editor.setAutocompleteMaxVisible?.(settings.autocompleteMaxVisible ?? DEFAULT_MENU_HEIGHT);
  }
}
