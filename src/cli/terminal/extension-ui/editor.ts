import type { EditorComponent } from "@earendil-works/pi-tui";
import type { EditorControls, EditorFactory } from "../../../core/extensions/types.ts";
import { CustomEditor } from "../../../ui/custom-editor.ts";
import { getEditorTheme } from "../../../ui/theme/widgets.ts";
import type { View } from "../app.ts";
import { showError } from "../screen/notices.ts";
import { editorText, pasteIntoEditor, type Screen, setEditorText } from "../screen/screen.ts";
import { catching, contain } from "./contain.ts";

/** Makes an extension's editor do what the default one does, except where it has handlers of its own. */
function connect(editor: EditorComponent, { defaultEditor: base }: Screen): EditorComponent {
  editor.onSubmit = (text) => base.onSubmit?.(text);
  editor.onChange = (text) => base.onChange?.(text);
  if (editor.borderColor) editor.borderColor = base.borderColor;
  editor.setPaddingX?.(base.getPaddingX());
  editor.setAutocompleteMaxVisible?.(base.getAutocompleteMaxVisible());
  if (editor instanceof CustomEditor) {
    editor.onCtrlD ??= () => base.onCtrlD?.();
    editor.onEscape ??= () => base.onEscape?.();
    editor.onPasteImage ??= () => base.onPasteImage?.();
    editor.onExtensionShortcut ??= (data) => base.onExtensionShortcut?.(data) ?? false;
    editor.actionHandlers = new Map([...base.actionHandlers, ...editor.actionHandlers]);
  }
  return editor;
}

export function createEditorControls({ screen, completion }: View): EditorControls {
  let current: EditorFactory | undefined;

  /** Without an editor that works, the user could not even ask for a reload. */
  function fallBack(error: unknown): void {
    showError(screen, error);
    setEditorComponent(undefined);
  }

  function setEditorComponent(factory: EditorFactory | undefined): void {
    const old = screen.editor as EditorComponent & { dispose?(): void };
    const custom =
      factory && connect(contain(factory(screen.tui, getEditorTheme(), screen.keybindings), fallBack), screen);
    const editor = custom ?? screen.defaultEditor;
    current = factory;
    if (editor === old) return;
    editor.setText(editorText(screen));
    for (const text of custom ? screen.promptHistory : []) editor.addToHistory?.(text);
    screen.editor = editor;
    screen.slot.setEditor(editor);
    completion.install();
    old.dispose?.();
  }

  return {
    setEditorComponent,
    getEditorComponent: () => current,
    getEditorText: () => editorText(screen),
    setEditorText: (text) => setEditorText(screen, text),
    pasteToEditor: (text) => pasteIntoEditor(screen, text),
    addAutocompleteProvider: (wrap) => completion.addWrapper(wrap),
    // A listener that fails must not take the key with it. Its error is reported like any that nobody caught.
    onTerminalInput: (handler) => screen.tui.addInputListener(catching(handler, (error) => void Promise.reject(error))),
  };
}
