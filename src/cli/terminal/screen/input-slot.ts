import { type Component, Container, type TUI } from "@earendil-works/pi-tui";

/** The place at the bottom that takes the keyboard: the editor, or the newest of the dialogs that cover it. */
export class InputSlot extends Container {
  private readonly tui: TUI;
  private readonly dialogs: Component[] = [];
  private editor: Component;

  constructor(tui: TUI, editor: Component) {
    super();
    this.tui = tui;
    this.editor = editor;
    this.refresh();
  }

  get hasDialog(): boolean {
    return this.dialogs.length > 0;
  }

  setEditor(editor: Component): void {
    this.editor = editor;
    this.refresh();
  }

  /** Shows `dialog` until the returned function is called. One that it covers comes back then. */
  open(dialog: Component): () => void {
    this.dialogs.push(dialog);
    this.refresh();
    return () => {
      const index = this.dialogs.indexOf(dialog);
      if (index !== -1) this.dialogs.splice(index, 1);
      this.refresh();
    };
  }

  /** Also after an overlay closes, since what had the keyboard before it may be gone. */
  focus(): void {
    this.tui.setFocus(this.dialogs.at(-1) ?? this.editor);
    this.tui.requestRender();
  }

  override invalidate(): void {
    for (const component of [this.editor, ...this.dialogs]) component.invalidate?.();
  }

  private refresh(): void {
    const shown = this.dialogs.at(-1) ?? this.editor;
    if (this.children[0] === shown) return;
    this.children = [shown];
    this.focus();
  }
}
