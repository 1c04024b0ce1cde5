import type { SessionEntry, SessionTreeNode } from "../../core/session/entries.ts";
import { describeEarlyEnd, textOf } from "../format.ts";

export const TREE_FILTERS = ["default", "no-tools", "user-only", "labeled-only", "all"] as const;
export type FilterMode = (typeof TREE_FILTERS)[number];

export interface TreeRow {
  node: SessionTreeNode;
  /** The lines drawn to the left. A conversation is indented only where it branches. */
  guide: string;
  startsBranch: boolean;
  folded: boolean;
}

/** Deeper branches lose their outermost lines, so that the text stays on the screen. */
const MAX_GUIDE_LENGTH = 36;

export function roleOf(entry: SessionEntry): string | undefined {
  return entry.type === "message" ? entry.message.role : undefined;
}

function isConversation(entry: SessionEntry): boolean {
  if (entry.type === "custom_message") return entry.display;
  if (entry.type !== "message") return entry.type === "compaction" || entry.type === "branch_summary";
  const { message } = entry;
  if (message.role === "assistant") return Boolean(textOf(message.content).trim() || describeEarlyEnd(message));
  return message.role !== "system";
}

function passes({ entry, label }: SessionTreeNode, filter: FilterMode): boolean {
  if (filter === "all") return true;
  if (filter === "labeled-only") return Boolean(label);
  if (filter === "user-only") return roleOf(entry) === "user";
  if (filter === "no-tools" && roleOf(entry) === "toolResult") return false;
  return Boolean(label) || isConversation(entry);
}

/** Every node, parents first. No recursion: a conversation is a chain as deep as it is long. */
export function* walk(
  roots: readonly SessionTreeNode[],
  descend = (_node: SessionTreeNode) => true,
): Generator<SessionTreeNode> {
  const pending = roots.toReversed();
  for (let node = pending.pop(); node; node = pending.pop()) {
    yield node;
    if (descend(node)) for (const child of node.children.toReversed()) pending.push(child);
  }
}

/** The rows of a tree. The children of an entry that is filtered out take its place. */
export function listRows(
  roots: readonly SessionTreeNode[],
  filter: FilterMode,
  folded: ReadonlySet<string>,
): TreeRow[] {
  const rows: TreeRow[] = [];
  const pending: { node: SessionTreeNode; guide: string; below: string }[] = [];
  const queue = (nodes: readonly SessionTreeNode[], indent: string): void => {
    const visible = [...walk(nodes, (node) => !passes(node, filter))].filter((node) => passes(node, filter));
    for (const [fromEnd, node] of visible.reverse().entries()) {
      const [joint, line] = visible.length === 1 ? ["", ""] : fromEnd ? ["├─ ", "│  "] : ["└─ ", "   "];
      pending.push({ node, guide: indent + joint, below: (indent + line).slice(-MAX_GUIDE_LENGTH) });
    }
  };
  queue(roots, "");
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, guide, below } = next;
    const row = { node, guide, startsBranch: guide.endsWith("─ "), folded: folded.has(node.entry.id) };
    rows.push(row);
    if (!row.folded) queue(node.children, below);
  }
  return rows;
}
