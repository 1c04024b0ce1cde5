import type { Input } from "@earendil-works/pi-tui";
import { Dialog, type DialogOptions } from "./dialog.ts";
import { createField } from "./field.ts";

/** `ctx.ui.input`: one line of text. */
export class ExtensionInputComponent extends Dialog {
  readonly #input: Input;

  constructor(
    title: string,
    placeholder: string | undefined,
    onSubmit: (value: string) => void,
    onCancel: () => void,
    options: DialogOptions & { initialValue?: string } = {},
  ) {
    super();
    this.#input = createField(options.initialValue, placeholder);
    this.#input.onSubmit = onSubmit;
    this.#input.onEscape = onCancel;
    this.focusOn(this.#input);
    this.layOut({
      title,
      description: options.description,
      body: [this.#input],
      hints: () => [
        ["tui.select.confirm", "submit"],
        ["tui.select.cancel", "cancel"],
      ],
    });
    this.countDown(options, onCancel);
  }

  handleInput(data: string): void {
    this.#input.handleInput(data);
  }
}
