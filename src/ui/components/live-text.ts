import { Text } from "@earendil-works/pi-tui";

/** Text that is asked for on every frame, so that it follows state and theme. It is wrapped only when it changes. */
export class LiveText extends Text {
  readonly #source: (availableWidth: number) => string;
  readonly #paddingX: number;

  constructor(source: (availableWidth: number) => string, paddingX = 1) {
    super("", paddingX, 0);
    this.#source = source;
    this.#paddingX = paddingX;
  }

  override render(width: number): readonly string[] {
    this.setText(this.#source(width - 2 * this.#paddingX));
    return super.render(width);
  }
}
