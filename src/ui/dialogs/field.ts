import { Input } from "@earendil-works/pi-tui";
import { paint } from "../theme/widgets.ts";

/** A one-line text field with the cursor after its text. */
export function createField(text = "", placeholder?: string): Input {
  const field = new Input({ prompt: " › ", placeholder, placeholderStyle: paint("dim") });
  // Pasted, because `setValue` leaves the cursor at the start.
  if (text) field.handleInput(`\x1b[200~${text}\x1b[201~`);
  return field;
}
