import { Editor, type EditorOptions, type EditorTheme, type TUI } from "@earendil-works/pi-tui";
import type { AppKeybinding, KeybindingsManager } from "./keybindings.ts";

export type CustomEditorOptions = EditorOptions;

/** The message editor: pi-tui's, with the application's keys in front. Extensions subclass it. */
export class CustomEditor extends Editor {
  actionHandlers = new Map<AppKeybinding, () => void>();
  onEscape?: () => void;
  onCtrlD?: () => void;
  onPasteImage?: () => void;
  /** Returns true when an extension's shortcut took the key. */
  onExtensionShortcut?: (data: string) => boolean;
  protected keybindings: KeybindingsManager;

  constructor(tui: TUI, theme: EditorTheme, keybindings: KeybindingsManager, options?: CustomEditorOptions) {
    super(tui, theme, options);
    this.keybindings = keybindings;
  }

  onAction(action: AppKeybinding, handler: () => void): void {
    this.actionHandlers.set(action, handler);
  }

  override handleInput(data: string): void {
    if (this.onExtensionShortcut?.(data)) return;
    const handler = this.#handlerFor(data);
    if (handler) handler();
    else super.handleInput(data);
  }

  #handlerFor(data: string): (() => void) | undefined {
    const keys = this.keybindings;
    if (keys.matches(data, "tui.editor.historyPrevious") || keys.matches(data, "tui.editor.historyNext")) return;
    const handlers = new Map(this.actionHandlers);
    if (this.onEscape) handlers.set("app.interrupt", this.onEscape);
    if (this.onCtrlD) handlers.set("app.exit", this.onCtrlD);
    if (this.onPasteImage) handlers.set("app.clipboard.pasteImage", this.onPasteImage);
    // These two keys also edit: one closes the completion menu, and the other deletes a character.
    if (this.isShowingAutocomplete()) handlers.delete("app.interrupt");
    if (this.getText()) handlers.delete("app.exit");
    return [...handlers].find(([action]) => keys.matches(data, action))?.[1];
  }
}
