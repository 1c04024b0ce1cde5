import { Picker, type PickerOptions } from "../../../ui/dialogs/picker.ts";
import { type DialogSettings, showDialog } from "./dialogs.ts";
import type { Screen } from "./screen.ts";

export type PickOptions<Item> = Omit<PickerOptions<Item>, "onSelect" | "onCancel"> & DialogSettings;

/** Asks the user to choose from a list. Cancelling gives undefined. */
export function pick<Item>(screen: Screen, options: PickOptions<Item>): Promise<Item | undefined> {
  return showDialog<Item>(screen, (onSelect, onCancel) => new Picker({ ...options, onSelect, onCancel }), options);
}

/** Asks the user to choose among `labels`, and gives the key of the chosen one. */
export function pickKey<Key extends string>(
  screen: Screen,
  title: string,
  labels: Partial<Record<Key, string>>,
): Promise<Key | undefined> {
  const items = (Object.keys(labels) as Key[]).filter((key) => labels[key]);
  return pick(screen, { title, items, row: (key) => ({ label: labels[key] ?? key }) });
}
