import { plainLine } from "../../base/plain-text.ts";
import { formatAge } from "../../base/quantities.ts";
import type { SessionTreeNode } from "../../core/session/entries.ts";
import type { Row } from "../dialogs/list.ts";
import { describeEntry, type EntryText } from "../entry-text.ts";
import { excerpt } from "../format.ts";
import { theme } from "../theme/active.ts";
import { describeCall } from "../tools/describe.ts";
import { type FilterMode, listRows, roleOf, type TreeRow, walk } from "./tree-rows.ts";

/** What `/tree` shows of a conversation, and how each row reads. */
export class TreeView {
  filter: FilterMode;
  showLabelAge = false;
  readonly folded = new Set<string>();
  readonly #roots: SessionTreeNode[];
  readonly #nodes: Map<string | null, SessionTreeNode>;
  readonly #active: Set<SessionTreeNode>;

  constructor(roots: SessionTreeNode[], leafId: string | null, filter: FilterMode) {
    this.filter = filter;
    this.#roots = roots;
    this.#nodes = new Map([...walk(roots)].map((node) => [node.entry.id, node]));
    this.#active = new Set(this.lineage(leafId));
  }

  /** An entry and its ancestors, nearest first. */
  *lineage(id: string | null): Generator<SessionTreeNode> {
    // A root's `parentId` may name a later entry, so the walk ends at a root and not at a missing parent.
    for (let node = this.#nodes.get(id); node; node = this.#nodes.get(node.entry.parentId)) {
      yield node;
      if (this.#roots.includes(node)) return;
    }
  }

  rows(): TreeRow[] {
    return listRows(this.#roots, this.filter, this.folded);
  }

  draw({ node, guide, folded }: TreeRow): Row {
    const { speaker, text } = this.#describe(node);
    const role = roleOf(node.entry);
    const color = role === "user" ? "accent" : role === "assistant" ? "success" : "dim";
    const parts = [
      theme.fg("dim", guide) + theme.fg("accent", folded ? "+" : this.#active.has(node) ? "•" : " "),
      node.label && theme.fg("warning", `[${plainLine(node.label)}]`),
      theme.fg(color, `${plainLine(speaker)}:`),
      color === "dim" ? theme.fg("muted", excerpt(text)) : excerpt(text),
    ];
    const labelled = this.showLabelAge && node.label && node.labelTimestamp;
    return {
      label: parts.filter(Boolean).join(" "),
      note: labelled ? `labelled ${formatAge(new Date(labelled))}` : "",
    };
  }

  searchText({ node }: TreeRow): string {
    const { speaker, text } = this.#describe(node);
    return `${node.label ?? ""} ${speaker} ${text}`;
  }

  /** A tool's result is easier to recognise by its call than by its output. */
  #describe({ entry }: SessionTreeNode): EntryText {
    if (entry.type !== "message" || entry.message.role !== "toolResult") return describeEntry(entry);
    const { toolCallId, toolName } = entry.message;
    for (const { entry: earlier } of this.lineage(entry.id)) {
      if (earlier.type !== "message" || earlier.message.role !== "assistant") continue;
      const call = earlier.message.content.find((part) => part.type === "toolCall" && part.id === toolCallId);
      if (call?.type !== "toolCall") break;
      const { subject, qualifier } = describeCall(toolName, call.arguments);
      return { speaker: toolName, text: `${subject} ${qualifier}` };
    }
    return describeEntry(entry);
  }
}
