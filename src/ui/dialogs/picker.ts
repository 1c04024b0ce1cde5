import { fuzzyFilter, type Input, type Keybinding } from "@earendil-works/pi-tui";
import { LiveText } from "../components/live-text.ts";
import { theme } from "../theme/active.ts";
import { Dialog, type Hint, isKey } from "./dialog.ts";
import { createField } from "./field.ts";
import { type Row, ScrollingList } from "./list.ts";

const DEFAULT_ROWS = 10;
const MIN_ROWS = 3;

export interface PickerAction<Item> {
  key: Keybinding;
  /** Leave it out to keep the action off the row of hints. */
  hint?: string;
  /** The item is undefined when the list is empty. Return false to let the key through to the search field. */
  run: (item: Item | undefined) => unknown;
}

export interface PickerOptions<Item> {
  title: string | (() => string);
  description?: string;
  items: readonly Item[];
  row: (item: Item) => Row;
  onSelect: (item: Item) => void;
  onCancel: () => void;
  /** Adds a search field. */
  search?: (items: readonly Item[], query: string) => readonly Item[];
  query?: string;
  initial?: (item: Item) => boolean;
  actions?: PickerAction<Item>[];
  /** Styled text under the list, about the item at the cursor. */
  detail?: (item: Item | undefined, width: number) => string;
  /** What Enter does, for the row of hints. */
  verb?: string;
  emptyText?: string | (() => string);
  height?: number;
}

/** A search for short texts, best match first. */
export function fuzzySearch<Item>(textOf: (item: Item) => string): (items: readonly Item[], query: string) => Item[] {
  return (items, query) => fuzzyFilter([...items], query, textOf);
}

/** A search for long texts, which must hold every word. The order stays. */
export function wordSearch<Item>(textOf: (item: Item) => string): (items: readonly Item[], query: string) => Item[] {
  return (items, query) => {
    const words = query.split(/\s+/).map((word) => new RegExp(word.replace(/[^\w]/g, "\\$&"), "i"));
    return items.filter((item) => words.every((word) => word.test(textOf(item))));
  };
}

interface Question {
  label: string;
  field: Input;
}

/** A list to choose from, with an optional search field and keys that act on the item at the cursor. */
export class Picker<Item> extends Dialog {
  protected readonly list: ScrollingList<Item>;
  readonly #search: Input;
  #options: PickerOptions<Item>;
  #question: Question | undefined;

  constructor(options: PickerOptions<Item>) {
    super();
    this.#options = options;
    this.list = new ScrollingList(options.row, options.height ?? DEFAULT_ROWS);
    this.#search = createField(options.query, "type to search");
    this.setItems(options.items, options.query ? undefined : options.initial);
    this.#arrange();
  }

  get selected(): Item | undefined {
    return this.list.selected;
  }

  getSearchInput(): Input {
    return this.#search;
  }

  /** Replaces the items. The cursor goes to the one that `pick` accepts, or stays on its item, or on its row. */
  setItems(items: readonly Item[], pick?: (item: Item) => boolean): void {
    const { list } = this;
    const before = list.selected;
    const query = this.#search.getValue().trim();
    this.#options = { ...this.#options, items };
    list.items = query && this.#options.search ? this.#options.search(items, query) : items;
    const found = list.items.findIndex(pick ?? ((item) => item === before));
    list.index = found >= 0 ? found : Math.max(0, Math.min(list.index, list.items.length - 1));
  }

  /** Asks for a line of text under the list. Escape goes back without an answer. */
  ask(label: string, initial: string, onAnswer: (answer: string) => void): void {
    const field = createField(initial);
    const close = (): void => {
      this.#question = undefined;
      this.#arrange();
    };
    field.onEscape = close;
    field.onSubmit = (answer) => {
      close();
      onAnswer(answer.trim());
    };
    this.#question = { label, field };
    this.#arrange();
  }

  handleInput(data: string): void {
    const { actions = [], onSelect, onCancel, search } = this.#options;
    const item = this.list.selected;
    if (this.#question) this.#question.field.handleInput(data);
    else if (actions.some(({ key, run }) => isKey(data, key) && run(item) !== false) || this.list.move(data)) return;
    else if (isKey(data, "tui.select.cancel")) onCancel();
    else if (isKey(data, "tui.select.confirm") && item !== undefined) onSelect(item);
    else if (search) this.#type(data);
  }

  /** On a short screen the list gives up rows, so that its cursor and what is under it stay in view. */
  override render(width: number): readonly string[] {
    const { list } = this;
    list.height = this.#options.height ?? DEFAULT_ROWS;
    const lines = super.render(width);
    const excess = lines.length - (process.stdout.rows || Number.POSITIVE_INFINITY);
    if (excess <= 0) return lines;
    // One more row goes to the count under a list that scrolls.
    list.height = Math.max(MIN_ROWS, list.render(width).length - excess - 1);
    return super.render(width);
  }

  #type(data: string): void {
    const before = this.#search.getValue();
    this.#search.handleInput(data);
    if (this.#search.getValue() !== before) this.setItems(this.#options.items, () => true);
  }

  #arrange(): void {
    const { title, description, search, detail, actions = [], verb = "choose" } = this.#options;
    const { emptyText = "Nothing matches" } = this.#options;
    const question = this.#question;
    const empty = (): string => theme.fg("muted", typeof emptyText === "string" ? emptyText : emptyText());
    const extra = actions.flatMap(({ key, hint }): Hint[] => (hint ? [[key, hint]] : []));
    this.focusOn(question?.field ?? this.#search);
    this.layOut({
      title,
      description,
      body: [
        ...(search && !question ? [this.#search] : []),
        this.list,
        new LiveText(() => (this.list.items.length ? "" : empty()), 3),
        new LiveText((width) =>
          question ? theme.fg("warning", question.label) : (detail?.(this.list.selected, width) ?? ""),
        ),
        ...(question ? [question.field] : []),
      ],
      hints: () => [
        ["tui.select.confirm", question ? "confirm" : verb],
        ...(question ? [] : extra),
        ["tui.select.cancel", "cancel"],
      ],
    });
  }
}
