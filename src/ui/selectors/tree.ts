import type { Keybinding } from "@earendil-works/pi-tui";
import type { SessionTreeNode } from "../../core/session/entries.ts";
import { Picker, type PickerAction, wordSearch } from "../dialogs/picker.ts";
import { describeEntry } from "../entry-text.ts";
import { type FilterMode, TREE_FILTERS, type TreeRow } from "./tree-rows.ts";
import { TreeView } from "./tree-view.ts";

type LabelHandler = (entryId: string, label: string | undefined) => void;

const FILTER_KEYS: Record<FilterMode, Keybinding> = {
  default: "app.tree.filter.default",
  "no-tools": "app.tree.filter.noTools",
  "user-only": "app.tree.filter.userOnly",
  "labeled-only": "app.tree.filter.labeledOnly",
  all: "app.tree.filter.all",
};

/** `/tree`: every branch of the conversation. A dot marks the entries of the one in use. */
export class TreeSelectorComponent extends Picker<TreeRow> {
  onCopy?: (text: string | undefined) => void;
  readonly #view: TreeView;
  /** The entry at the cursor, kept while a filter shows no rows. */
  #place: string | null;

  constructor(
    tree: SessionTreeNode[],
    leafId: string | null,
    terminalHeight: number,
    onSelect: (entryId: string) => void,
    onCancel: () => void,
    onLabelChange?: LabelHandler,
    initialId?: string,
    initialFilter: FilterMode = "default",
  ) {
    const view = new TreeView(tree, leafId, initialFilter);
    const actions: PickerAction<TreeRow>[] = [
      { key: "app.tree.filter.cycleForward", hint: "filter", run: () => this.#cycleFilter(1) },
      { key: "app.tree.filter.cycleBackward", run: () => this.#cycleFilter(-1) },
      ...TREE_FILTERS.map((mode) => ({ key: FILTER_KEYS[mode], run: () => this.#toggleFilter(mode) })),
      { key: "app.tree.foldOrUp", hint: "fold", run: (row) => row && this.#foldOrUp(row) },
      { key: "app.tree.unfoldOrDown", run: (row) => row && this.#unfoldOrDown(row) },
      {
        key: "app.tree.editLabel",
        hint: onLabelChange && "label",
        run: (row) => row && onLabelChange && this.#editLabel(row.node, onLabelChange),
      },
      { key: "app.tree.toggleLabelTimestamp", run: () => this.#toggleLabelAge() },
      { key: "app.message.copy", hint: "copy", run: (row) => this.onCopy?.(row && describeEntry(row.node.entry).text) },
    ];
    super({
      title: () => `Conversation tree${view.filter === "default" ? "" : ` (${view.filter})`}`,
      items: [],
      height: Math.max(5, terminalHeight >> 1),
      search: wordSearch((row) => view.searchText(row)),
      row: (row) => view.draw(row),
      verb: "go there",
      actions,
      onSelect: ({ node }) => onSelect(node.entry.id),
      onCancel,
    });
    this.#view = view;
    this.#place = initialId ?? leafId;
    this.#show();
  }

  /** Extensions give the focus to this. */
  getTreeList(): this {
    return this;
  }

  getSelectedNode(): SessionTreeNode | undefined {
    return this.selected?.node;
  }

  /** The cursor stays on its entry or, if that is now hidden, goes to the nearest visible ancestor. */
  #show(): void {
    this.#place = this.selected?.node.entry.id ?? this.#place;
    const rows = this.#view.rows();
    const wanted = new Set(this.#view.lineage(this.#place));
    const nearest = rows.findLast(({ node }) => wanted.has(node));
    this.setItems(rows, (row) => row === nearest);
  }

  #toggleFilter(mode: FilterMode = "default"): void {
    this.#view.filter = mode === this.#view.filter ? "default" : mode;
    this.#view.folded.clear();
    this.#show();
  }

  #cycleFilter(step: number): void {
    this.#toggleFilter(TREE_FILTERS.at((TREE_FILTERS.indexOf(this.#view.filter) + step) % TREE_FILTERS.length));
  }

  #toggleLabelAge(): void {
    this.#view.showLabelAge = !this.#view.showLabelAge;
  }

  #foldOrUp({ node, startsBranch, folded }: TreeRow): void {
    const { list } = this;
    const previous = list.items.findLastIndex((row, index) => index < list.index && row.startsBranch);
    if (startsBranch && !folded && node.children.length > 0) this.#view.folded.add(node.entry.id);
    else list.index = Math.max(0, previous);
    this.#show();
  }

  #unfoldOrDown({ node }: TreeRow): void {
    const { list } = this;
    const next = list.items.findIndex((row, index) => index > list.index && row.startsBranch);
    if (!this.#view.folded.delete(node.entry.id)) list.index = next < 0 ? list.items.length - 1 : next;
    this.#show();
  }

  #editLabel(node: SessionTreeNode, onLabelChange: LabelHandler): void {
    this.ask("Label (empty to remove)", node.label ?? "", (answer) => {
      Object.assign(node, { label: answer || undefined, labelTimestamp: new Date().toISOString() });
      onLabelChange(node.entry.id, node.label);
      this.#show();
    });
  }
}
