import type { Appearance, ExtensionUIContext } from "./types.ts";

export type ThemeAccess = Pick<Appearance, "theme" | "getAllThemes" | "getTheme">;

const nothing = (): undefined => undefined;
const unanswered = async (): Promise<never> => undefined as never;

/** `ctx.ui` where `ctx.hasUI` is false: questions go unanswered, and there is no screen to change. */
export function createHeadlessUI(
  themes: ThemeAccess,
  notify: ExtensionUIContext["notify"] = nothing,
): ExtensionUIContext {
  return {
    notify,
    select: unanswered,
    input: unanswered,
    editor: unanswered,
    custom: unanswered,
    confirm: async () => false,
    setStatus: nothing,
    setWidget: nothing,
    setHeader: nothing,
    setFooter: nothing,
    setTitle: nothing,
    setWorkingMessage: nothing,
    setWorkingIndicator: nothing,
    setWorkingVisible: nothing,
    setHiddenThinkingLabel: nothing,
    getEditorText: () => "",
    setEditorText: nothing,
    pasteToEditor: nothing,
    getEditorComponent: nothing,
    setEditorComponent: nothing,
    addAutocompleteProvider: () => nothing,
    onTerminalInput: () => nothing,
    get theme() {
      return themes.theme;
    },
    getAllThemes: () => themes.getAllThemes(),
    getTheme: (name) => themes.getTheme(name),
    setTheme: () => ({ success: false, error: "this mode has no screen" }),
    getToolsExpanded: () => false,
    setToolsExpanded: nothing,
  };
}
