import { Editor, type EditorOptions, type TUI } from "@earendil-works/pi-tui";
import { editExternally } from "../external-editor.ts";
import type { KeybindingsManager } from "../keybindings.ts";
import { getEditorTheme } from "../theme/widgets.ts";
import { Dialog } from "./dialog.ts";

/** `ctx.ui.editor`: text of several lines. */
export class ExtensionEditorComponent extends Dialog {
  readonly handleInput: (data: string) => void;

  constructor(
    tui: TUI,
    keybindings: KeybindingsManager,
    title: string,
    prefill: string | undefined,
    onSubmit: (value: string) => void,
    onCancel: () => void,
    { description, ...editorOptions }: EditorOptions & { description?: string } = {},
    externalEditorCommand?: string,
  ) {
    super();
    const editor = new Editor(tui, getEditorTheme(), { paddingX: 1, ...editorOptions });
    editor.setText(prefill ?? "");
    editor.onSubmit = onSubmit;
    const handOver = async (): Promise<void> => {
      const edited = await editExternally(tui, editor.getExpandedText(), externalEditorCommand);
      if (edited !== undefined) editor.setText(edited);
    };
    this.handleInput = (data) => {
      if (keybindings.matches(data, "tui.select.cancel")) onCancel();
      else if (keybindings.matches(data, "app.editor.external")) void handOver();
      else editor.handleInput(data);
    };
    this.focusOn(editor);
    this.layOut({
      title,
      description,
      body: [editor],
      hints: () => [
        ["tui.input.submit", "submit"],
        ["tui.input.newLine", "new line"],
        ["app.editor.external", "your editor"],
        ["tui.select.cancel", "cancel"],
      ],
    });
  }
}
