import { plainLine } from "../../../base/plain-text.ts";
import type { Settings } from "../../../base/settings/types.ts";
import { Picker, wordSearch } from "../../../ui/dialogs/picker.ts";
import { getAvailableThemesWithPaths, initTheme, setTheme, theme, themeChoice } from "../../../ui/theme/active.ts";
import type { App } from "../app.ts";
import { applyPreferences } from "../preferences.ts";
import { showDialog } from "../screen/dialogs.ts";
import { attempt } from "../screen/notices.ts";
import { confirmSaved } from "./saved.ts";

interface Setting {
  key: string;
  label: string;
  about: string;
  /** The default first. Enter steps through them. */
  values: unknown[];
}

const setting = (key: string, label: string, values: unknown[], about: string): Setting => ({
  key,
  label,
  values,
  about,
});
const QUEUE_MODES = ["one-at-a-time", "all"];

const SETTINGS = [
  setting("theme", "Theme", ["system"], "system is Pier's light or dark theme, whichever suits the terminal."),
  setting("hideThinkingBlock", "Hide thinking", [false, true], "Show one line in place of the model's thinking."),
  setting(
    "compaction.enabled",
    "Compact automatically",
    [true, false],
    "Summarise older messages when the context is nearly full.",
  ),
  setting("retry.enabled", "Retry automatically", [true, false], "Try again after a provider's passing error."),
  setting("steeringMode", "Steering messages", QUEUE_MODES, "How many waiting messages go into the next turn."),
  setting("followUpMode", "Follow-up messages", QUEUE_MODES, "How many waiting messages start the next task."),
  setting("enableSkillCommands", "Skill commands", [true, false], "List skills in the / menu."),
  setting("doubleEscapeAction", "Escape twice", ["tree", "fork", "none"], "What two Escapes open in an empty editor."),
  setting(
    "treeFilterMode",
    "Tree filter",
    ["default", "no-tools", "user-only", "labeled-only", "all"],
    "What /tree shows at first.",
  ),
  setting("terminal.showImages", "Show images", [true, false], "Draw pictures, in terminals that can."),
  setting("images.autoResize", "Shrink images", [true, false], "Scale large pictures down before sending them."),
  setting("images.blockImages", "Block images", [false, true], "Send no pictures to the model."),
  setting(
    "quietStartup",
    "Quiet start",
    [false, "header", true],
    "Leave out the list of resources, or the header too.",
  ),
  setting(
    "tuiMode",
    "Screen",
    ["fullscreen", "regular"],
    "regular uses the terminal's own scrollback. From the next start.",
  ),
  setting("editorPaddingX", "Editor padding", [1, 2, 3, 0], "Columns on each side of the editor's text."),
  setting("autocompleteMaxVisible", "Menu height", [8, 12, 20, 5], "Rows of the / and @ menus."),
  setting(
    "showHardwareCursor",
    "Terminal's cursor",
    [false, true],
    "Use the terminal's cursor in place of a drawn one.",
  ),
  setting(
    "terminal.showTerminalProgress",
    "Progress in the tab",
    [false, true],
    "Mark the terminal's tab while the agent works.",
  ),
  setting(
    "defaultProjectTrust",
    "New projects",
    ["ask", "never", "always"],
    "always runs any project's code without a question.",
  ),
];

function valueIn(settings: Settings, key: string): unknown {
  return key.split(".").reduce<unknown>((parent, name) => (parent as Settings | undefined)?.[name], settings);
}

function describeValue(value: unknown): string {
  return typeof value === "boolean" ? (value ? "on" : "off") : plainLine(String(value));
}

/** The screen takes on each theme as the cursor reaches it. */
async function pickTheme({ screen }: App, current: unknown): Promise<string | undefined> {
  const before = themeChoice();
  const items = ["system", ...getAvailableThemesWithPaths().map(({ name }) => name)];
  const chosen = await showDialog<string>(screen, (onSelect, onCancel) => {
    const picker = new Picker<string>({
      title: "Theme",
      items,
      row: (name) => ({ label: plainLine(name), note: name === current ? "current" : "" }),
      search: wordSearch((name) => name),
      initial: (name) => name === current,
      onSelect,
      onCancel,
    });
    const handleInput = picker.handleInput.bind(picker);
    picker.handleInput = (data) => {
      handleInput(data);
      if (picker.selected) setTheme(picker.selected);
    };
    return picker;
  });
  initTheme(chosen ?? before);
  return chosen;
}

export async function editSettings(app: App): Promise<void> {
  const { session } = app.runtime;
  const manager = session.settingsManager;
  const currentOf = ({ key, values }: Setting): unknown => valueIn(manager.getSettings(), key) ?? values[0];
  const isFixedByProject = ({ key }: Setting): boolean => valueIn(manager.getProjectSettings(), key) !== undefined;

  async function change(item: Setting): Promise<void> {
    const { key, label, values } = item;
    const current = currentOf(item);
    const next =
      key === "theme" ? await pickTheme(app, current) : values[(values.indexOf(current) + 1) % values.length];
    if (next === undefined) return;
    manager.set(key.split("."), next);
    applyPreferences(app);
    confirmSaved(app, `${label}: ${describeValue(next)}${isFixedByProject(item) ? ", except in this project" : ""}`);
  }

  await showDialog(
    app.screen,
    (_done, onCancel) =>
      new Picker<Setting>({
        title: "Settings",
        items: SETTINGS,
        row: (item) => ({
          label: `${item.label.padEnd(24)}${describeValue(currentOf(item))}`,
          note: isFixedByProject(item) ? "set by the project" : "",
        }),
        search: wordSearch(({ label, key }) => `${label} ${key}`),
        detail: (item) => (item ? `\n${theme.fg("muted", item.about)}` : ""),
        verb: "change",
        onSelect: (item) => void attempt(app.screen, () => change(item)),
        onCancel,
      }),
  );
}
