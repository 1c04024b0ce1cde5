import type { Keybinding } from "@earendil-works/pi-tui";
import { plainLine } from "../../base/plain-text.ts";
import { formatAge } from "../../base/quantities.ts";
import type { SessionTreeNode } from "../../core/session/entries.ts";
import type { Row } from "../dialogs/list.ts";
import { Picker, type PickerAction, wordSearch } from "../dialogs/picker.ts";
import { describeEntry } from "../entry-text.ts";
import { excerpt } from "../format.ts";
import { theme } from "../theme/active.ts";
import { type FilterMode, listRows, roleOf, TREE_FILTERS, type TreeRow, walk } from "./tree-rows.ts";

const FILTER_KEYS: Record<FilterMode, Keybinding> = {
  default: "app.tree.filter.default",
  "no-tools": "app.tree.filter.noTools",
  "user-only": "app.tree.filter.userOnly",
  "labeled-only": "app.tree.filter.labeledOnly",
  all: "app.tree.filter.all",
};

function drawRow({ node, guide, folded }: TreeRow, isActive: boolean, showLabelAge: boolean): Row {
  const { speaker, text } = describeEntry(node.entry);
  const role = roleOf(node.entry);
  const color = role === "user" ? "accent" : role === "assistant" ? "success" : "dim";
  const parts = [
    theme.fg("dim", guide) + theme.fg("accent", folded ? "+" : isActive ? "•" : " "),
    node.label && theme.fg("warning", `[${plainLine(node.label)}]`),
    theme.fg(color, `${plainLine(speaker)}:`),
    color === "dim" ? theme.fg("muted", excerpt(text)) : excerpt(text),
  ];
  const note = showLabelAge && node.labelTimestamp ? `labelled ${formatAge(new Date(node.labelTimestamp))}` : "";
  return { label: parts.filter(Boolean).join(" "), note };
}

function searchText({ node }: TreeRow): string {
  const { speaker, text } = describeEntry(node.entry);
  return `${node.label ?? ""} ${speaker} ${text}`;
}

/** `/tree`: every branch of the conversation. A dot marks the entries of the one in use. */
export class TreeSelectorComponent extends Picker<TreeRow> {
  onCopy?: (text: string | undefined) => void;

  constructor(
    tree: SessionTreeNode[],
    leafId: string | null,
    terminalHeight: number,
    onSelect: (entryId: string) => void,
    onCancel: () => void,
    onLabelChange?: (entryId: string, label: string | undefined) => void,
    initialId?: string,
    initialFilter: FilterMode = "default",
  ) {
    const parents = new Map(
      [...walk(tree)].flatMap(({ entry, children }) => children.map((child) => [child.entry.id, entry.id])),
    );
    const lineage = (start: string | null | undefined): Set<string> => {
      const ids = new Set<string>();
      for (let id = start; id && !ids.has(id); id = parents.get(id)) ids.add(id);
      return ids;
    };
    const active = lineage(leafId);
    const folded = new Set<string>();
    let filter = initialFilter;
    let showLabelAge = false;

    /** Puts the cursor on an entry or, if that is hidden, on its nearest visible ancestor. */
    const show = (id: string | null | undefined = this.selected?.node.entry.id ?? leafId): void => {
      const rows = listRows(tree, filter, folded);
      const wanted = lineage(id);
      const nearest = rows.findLast(({ node }) => wanted.has(node.entry.id));
      this.setItems(rows, (row) => row === nearest);
    };
    const setFilter = (next: FilterMode = "default"): void => {
      filter = next === filter ? "default" : next;
      folded.clear();
      show();
    };
    const cycle = (step: number) => () =>
      setFilter(TREE_FILTERS.at((TREE_FILTERS.indexOf(filter) + step) % TREE_FILTERS.length));
    const foldOrUp = (row?: TreeRow): void => {
      const { list } = this;
      if (row?.startsBranch && !row.folded && row.node.children.length) folded.add(row.node.entry.id);
      else
        list.index = Math.max(
          0,
          list.items.findLastIndex((other, index) => index < list.index && other.startsBranch),
        );
      show();
    };
    const unfoldOrDown = (row?: TreeRow): void => {
      const { list } = this;
      const next = list.items.findIndex((other, index) => index > list.index && other.startsBranch);
      if (row && !folded.delete(row.node.entry.id)) list.index = next < 0 ? list.items.length - 1 : next;
      show();
    };
    const editLabel = (node: SessionTreeNode): void =>
      this.ask("Label (empty to remove)", node.label ?? "", (answer) => {
        Object.assign(node, { label: answer || undefined, labelTimestamp: new Date().toISOString() });
        onLabelChange?.(node.entry.id, node.label);
        show();
      });
    const toggleLabelAge = (): void => {
      showLabelAge = !showLabelAge;
    };
    const actions: PickerAction<TreeRow>[] = [
      { key: "app.tree.filter.cycleForward", hint: "filter", run: cycle(1) },
      { key: "app.tree.filter.cycleBackward", run: cycle(-1) },
      ...TREE_FILTERS.map((mode) => ({ key: FILTER_KEYS[mode], run: () => setFilter(mode) })),
      { key: "app.tree.foldOrUp", hint: "fold", run: foldOrUp },
      { key: "app.tree.unfoldOrDown", run: unfoldOrDown },
      {
        key: "app.tree.editLabel",
        hint: onLabelChange && "label",
        run: (row) => !!(row && onLabelChange) && editLabel(row.node),
      },
      { key: "app.tree.toggleLabelTimestamp", run: toggleLabelAge },
      { key: "app.message.copy", hint: "copy", run: (row) => this.onCopy?.(row && describeEntry(row.node.entry).text) },
    ];
    super({
      title: () => `Conversation tree${filter === "default" ? "" : ` (${filter})`}`,
      items: [],
      height: Math.max(5, terminalHeight >> 1),
      search: wordSearch(searchText),
      row: (row) => drawRow(row, active.has(row.node.entry.id), showLabelAge),
      verb: "go there",
      actions,
      onSelect: ({ node }) => onSelect(node.entry.id),
      onCancel,
    });
    show(initialId ?? leafId);
  }

  /** Extensions give the focus to this. */
  getTreeList(): this {
    return this;
  }

  getSelectedNode(): SessionTreeNode | undefined {
    return this.selected?.node;
  }
}
