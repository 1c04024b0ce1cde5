import { Text } from "@earendil-works/pi-tui";

/** Text that is asked for on every frame, so that it follows state and theme. It is wrapped only when it changes. */
export class LiveText extends Text {
  readonly #source: () => string;

  constructor(source: () => string, paddingX = 1) {
    super("", paddingX, 0);
    this.#source = source;
  }

  override render(width: number): readonly string[] {
    this.setText(this.#source());
    return super.render(width);
  }
}
